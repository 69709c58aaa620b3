//! `_ = &x;` keeps a resource in the layout that WebGPU derives from a shader, and does nothing
//! else. Here roles follow from what the code does, so such a resource must not look like an input.

use naga::compact::{compact, KeepUnused};
use naga::{AddressSpace, Arena, Expression, Function, GlobalVariable, Handle, Module};

/// Whether `value` is a texture, a sampler or a pointer into a storage buffer. A read such as
/// `_ = x[0];` is left in, as a way to name an input, and so is a uniform, which `params` may name.
fn is_resource(
    globals: &Arena<GlobalVariable>,
    expressions: &Arena<Expression>,
    mut value: Handle<Expression>,
) -> bool {
    loop {
        value = match expressions[value] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => base,
            Expression::GlobalVariable(global) => {
                return matches!(
                    globals[global].space,
                    AddressSpace::Storage { .. } | AddressSpace::Handle
                );
            }
            _ => return false,
        };
    }
}

/// Removes what only mentions a resource from `module`, which must be valid. Returns whether there
/// was any, and then `module` needs validating again.
pub fn drop_mentions(module: &mut Module) -> bool {
    let mut found = false;
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function))
    {
        let Function { named_expressions, expressions, .. } = function;
        let before = named_expressions.len();
        // naga keeps an unused expression only for its name, which is "phony" after `_ =`.
        named_expressions
            .retain(|&value, _| !is_resource(&module.global_variables, expressions, value));
        found |= named_expressions.len() < before;
    }
    if found {
        compact(module, KeepUnused::Yes);
    }
    found
}
