//! The calls into naga, in safe Rust.

use std::error::Error;
use std::fmt::Write;

use naga::back::{pipeline_constants, spv, PipelineConstants};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{Expression, Literal, Scalar, ShaderStage, SourceLocation};

use crate::guards::guard_writes;
use crate::mentions::drop_mentions;

/// A parsed and validated WGSL file.
pub struct Shader {
    label: String,
    module: naga::Module,
    info: ModuleInfo,
}

/// An `override` declaration.
pub struct Override<'a> {
    pub name: &'a str,
    pub scalar: Scalar,
    pub has_default: bool,
    /// The default, where it is a plain number.
    pub initial: Option<f64>,
}

/// `LABEL:LINE:COLUMN: cause`, then the line itself.
fn located(label: &str, source: &str, location: Option<SourceLocation>, cause: &str) -> String {
    let Some(location) = location else {
        return format!("{label}: {cause}");
    };
    let (before, after) = source.split_at(location.offset as usize);
    let start = before.rsplit('\n').next().unwrap_or_default();
    let end = after.lines().next().unwrap_or_default();
    let column = start.chars().count() + 1;
    let excerpt: String = start.trim_start().chars().chain(end.chars()).take(200).collect();
    format!("{label}:{}:{column}: {cause}\n  {excerpt}", location.line_number)
}

/// An error with its causes: naga's outermost one seldom says what is wrong.
fn with_causes(error: &dyn Error) -> String {
    let mut text = error.to_string();
    let mut next = error.source();
    while let Some(cause) = next {
        let _ = write!(text, ": {cause}");
        next = cause.source();
    }
    text
}

fn number(expression: &Expression) -> Option<f64> {
    match *expression {
        Expression::Literal(Literal::F64(value)) => Some(value),
        Expression::Literal(Literal::F32(value)) => Some(value.into()),
        Expression::Literal(Literal::F16(value)) => Some(value.into()),
        Expression::Literal(Literal::U32(value)) => Some(value.into()),
        Expression::Literal(Literal::I32(value)) => Some(value.into()),
        Expression::Literal(Literal::Bool(value)) => Some(u8::from(value).into()),
        Expression::ZeroValue(_) => Some(0.0),
        _ => None,
    }
}

fn validator() -> Validator {
    Validator::new(ValidationFlags::all(), spv::supported_capabilities())
}

impl Shader {
    pub fn parse(source: &str, label: &str) -> Result<Self, String> {
        let mut module = naga::front::wgsl::parse_str(source).map_err(|error| {
            let mut cause = error.message().to_owned();
            for note in error.labels().map(|(_, text)| text).chain(error.notes()) {
                if !cause.contains(note) {
                    let _ = write!(cause, "; {note}");
                }
            }
            located(label, source, error.location(source), &cause)
        })?;
        let validate = |module: &naga::Module| {
            validator().validate(module).map_err(|error| {
                // The first span is the whole function; the last is the fault.
                let location = error.spans().last().map(|(span, _)| span.location(source));
                located(label, source, location, &with_causes(error.as_inner()))
            })
        };
        let mut info = validate(&module)?;
        if drop_mentions(&mut module) {
            info = validate(&module)?;
        }
        Ok(Self { label: label.to_owned(), module, info })
    }

    pub fn entry_points(&self) -> impl Iterator<Item = &str> {
        let all = self.module.entry_points.iter();
        all.filter(|entry| entry.stage == ShaderStage::Compute).map(|entry| entry.name.as_str())
    }

    /// naga adds nameless overrides for expressions such as `@workgroup_size(2 * n)`.
    fn named_overrides(&self) -> impl Iterator<Item = (&str, &naga::Override)> {
        self.module.overrides.iter().filter_map(|(_, item)| Some((item.name.as_deref()?, item)))
    }

    pub fn overrides(&self) -> impl Iterator<Item = Override<'_>> {
        self.named_overrides().map(|(name, item)| Override {
            name,
            scalar: self.module.types[item.ty].inner.scalar().unwrap_or(Scalar::F32),
            has_default: item.init.is_some(),
            initial: item.init.and_then(|init| match self.module.global_expressions[init] {
                Expression::Constant(constant) => {
                    number(&self.module.global_expressions[self.module.constants[constant].init])
                }
                ref other => number(other),
            }),
        })
    }

    /// `values` follows [`Self::overrides`]; NaN keeps a default.
    pub fn compile(&self, entry_point: &str, values: &[f64]) -> Result<Vec<u32>, String> {
        let failed = |error: &dyn Error| format!("{}: {}", self.label, with_causes(error));
        let constants: PipelineConstants = self
            .named_overrides()
            .zip(values)
            .filter(|(_, value)| !value.is_nan())
            .map(|((name, item), &value)| {
                (item.id.map_or_else(|| name.to_owned(), |id| id.to_string()), value)
            })
            .collect();
        let entry = Some((ShaderStage::Compute, entry_point));
        let (module, info) =
            pipeline_constants::process_overrides(&self.module, &self.info, entry, &constants)
                .map_err(|error| failed(&error))?;

        let mut options = spv::Options {
            lang_version: (1, 3),
            // Bindings and parameters are found by their names.
            flags: spv::WriterFlags::DEBUG,
            bounds_check_policies: BoundsCheckPolicies {
                index: BoundsCheckPolicy::Restrict,
                // Clamping would let the spare invocations of a kernel without a length guard
                // overwrite the last element.
                buffer: BoundsCheckPolicy::ReadZeroSkipWrite,
                // With `Restrict`, naga 31 writes invalid code for unsigned coordinates.
                image_load: BoundsCheckPolicy::ReadZeroSkipWrite,
                binding_array: BoundsCheckPolicy::Restrict,
            },
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
            // A kernel has no such variables, and few GPUs have the feature.
            use_storage_input_output_16: false,
            ..spv::Options::default()
        };
        let pipeline = spv::PipelineOptions {
            shader_stage: ShaderStage::Compute,
            entry_point: entry_point.to_owned(),
        };
        match spv::write_vec(&module, &info, &options, Some(&pipeline)) {
            // An atomic operation on an array's element.
            Err(spv::Error::FeatureNotImplemented(_)) => {
                let module = guard_writes(&module, &info);
                let info = validator().validate(&module).map_err(|error| failed(&error))?;
                options.bounds_check_policies.buffer = BoundsCheckPolicy::Restrict;
                spv::write_vec(&module, &info, &options, Some(&pipeline))
            }
            result => result,
        }
        .map_err(|error| failed(&error))
    }
}
