//! The C interface that `wgsl.h` describes.

mod compiler;
mod guards;
mod mentions;

use std::ffi::{c_char, c_void, CStr, CString};
use std::{ptr, slice, thread};

use compiler::Shader;
use naga::ScalarKind;

/// naga recurses over expressions, and a streaming thread's stack is not ours to size.
const STACK_SIZE: usize = 256 << 20;

type Sink = unsafe extern "C" fn(user_data: *mut c_void, data: *const c_void, size: usize);

#[repr(C)]
pub struct Override {
    name: *const c_char,
    kind: u8,
    size: u8,
    has_default: bool,
    initial: f64,
}

pub struct Module {
    shader: Shader,
    entry_points: Vec<CString>,
    overrides: Vec<Override>,
    /// What `overrides` point to.
    _names: Vec<CString>,
}

/// Runs `work` on a thread of its own, which turns a panic into an error.
fn isolated<T: Send>(work: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, work)
            .map_err(|error| format!("cannot start the WGSL compiler: {error}"))?
            .join()
            .unwrap_or_else(|_| Err("naga, the WGSL compiler, failed on this shader".to_owned()))
    })
}

/// Identifiers hold no NUL.
fn c_name(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

impl Module {
    fn new(shader: Shader) -> Self {
        let names: Vec<_> = shader.overrides().map(|item| c_name(item.name)).collect();
        let overrides = shader
            .overrides()
            .zip(&names)
            .map(|(item, name)| Override {
                name: name.as_ptr(),
                kind: match item.scalar.kind {
                    ScalarKind::Bool => b'b',
                    ScalarKind::Sint => b'i',
                    ScalarKind::Uint => b'u',
                    _ => b'f',
                },
                size: item.scalar.width,
                has_default: item.has_default,
                initial: item.initial.unwrap_or(f64::NAN),
            })
            .collect();
        let entry_points = shader.entry_points().map(c_name).collect();
        Self { shader, entry_points, overrides, _names: names }
    }
}

/// # Safety
/// `source` and `label` are NUL-terminated, and `sink` accepts `user_data`.
#[no_mangle]
pub unsafe extern "C" fn gst_wgsl_parse(
    source: *const c_char,
    label: *const c_char,
    sink: Sink,
    user_data: *mut c_void,
) -> Option<Box<Module>> {
    let source = CStr::from_ptr(source).to_string_lossy();
    let label = CStr::from_ptr(label).to_string_lossy();
    match isolated(|| Shader::parse(&source, &label)) {
        Ok(shader) => Some(Box::new(Module::new(shader))),
        Err(message) => {
            sink(user_data, message.as_ptr().cast(), message.len());
            None
        }
    }
}

#[no_mangle]
pub extern "C" fn gst_wgsl_free(module: Option<Box<Module>>) {
    drop(module);
}

#[no_mangle]
pub extern "C" fn gst_wgsl_entry_point(module: &Module, index: usize) -> *const c_char {
    module.entry_points.get(index).map_or(ptr::null(), |name| name.as_ptr())
}

#[no_mangle]
pub extern "C" fn gst_wgsl_override(module: &Module, index: usize) -> Option<&Override> {
    module.overrides.get(index)
}

/// # Safety
/// `entry_point` is NUL-terminated, `values` has a number for each override, and `sink` accepts
/// `user_data`.
#[no_mangle]
pub unsafe extern "C" fn gst_wgsl_compile(
    module: &Module,
    entry_point: *const c_char,
    values: *const f64,
    sink: Sink,
    user_data: *mut c_void,
) -> bool {
    let entry_point = CStr::from_ptr(entry_point).to_string_lossy();
    let values = match module.overrides.len() {
        0 => &[],
        count => slice::from_raw_parts(values, count),
    };
    let shader = &module.shader;
    let result = isolated(|| shader.compile(&entry_point, values));
    match &result {
        Ok(words) => sink(user_data, words.as_ptr().cast(), size_of_val(words.as_slice())),
        Err(message) => sink(user_data, message.as_ptr().cast(), message.len()),
    }
    result.is_ok()
}
