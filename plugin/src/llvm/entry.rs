//! The plugin's one exported symbol, and the calls that come back from the shim.

use super::shim::{self, Hooks, Mode, Sink, Text};
use super::{Unit, Value};
use crate::{pass, settings};
use llvm_sys::prelude::LLVMValueRef;
use orthant_core::options::DECLARATIONS;
use std::ffi::{c_char, c_void};

const PLUGIN_API_VERSION: u32 = if cfg!(llvm_22) { 2 } else { 1 };

#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: unsafe extern "C" fn(*mut c_void),
    #[cfg(llvm_22)]
    before_code_generation: *const c_void,
}

#[unsafe(no_mangle)]
pub extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    PluginInfo {
        api_version: PLUGIN_API_VERSION,
        name: c"Orthant".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register: shim::orthant_register_passes,
        #[cfg(llvm_22)]
        before_code_generation: std::ptr::null(),
    }
}

/// Options have to exist as soon as the library is loaded: lld parses them before it asks for the plugin.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    let ([mut host, mut minor, mut patch], own) = ([0; 3], env!("ORTHANT_LLVM_MAJOR"));
    unsafe { llvm_sys::core::LLVMGetVersion(&mut host, &mut minor, &mut patch) };
    // Most often the loader has refused already. To go on would corrupt the host's objects.
    if host.to_string() != own {
        eprintln!("error: this Orthant was built for LLVM {own}, and is loaded into LLVM {host}");
        std::process::exit(1);
    }
    settings::start_logging();
    unsafe { shim::orthant_set_hooks(Hooks { validate, run, set_option }) };

    for option in DECLARATIONS {
        let flag: &str = format!("orthant-{}", option.name).leak();
        unsafe {
            shim::orthant_declare_option(flag.into(), option.name.into(), option.help.into())
        };
    }
}

extern "C" fn set_option(name: Text, value: Text) {
    settings::set_flag(name.into(), value.into());
}

extern "C" fn validate(parameters: Text, errors: Sink<Text>) {
    if let Err(problem) = settings::options(&String::from(parameters)) {
        // The shim copies the text before `put` returns.
        errors.put(unsafe { std::mem::transmute::<Text, Text>(problem.as_str().into()) });
    }
}

extern "C" fn run(
    unit: shim::Unit,
    function: LLVMValueRef,
    mode: Mode,
    parameters: Text,
    changed: Sink<LLVMValueRef>,
) {
    let unit = Unit { raw: unit, function: Value(function) };
    pass::run(&unit, mode, &String::from(parameters))
        .into_iter()
        .for_each(|function| changed.put(function.0));
}
