//! What the compiler puts out beside the code: remarks, printed models and files.

mod files;
mod remarks;

use crate::lift::Lifted;
use crate::llvm::print;
use orthant_core::driver::Outcome;
use orthant_core::options::Options;
use remarks::Remark;

pub fn report(lifted: &Lifted, outcomes: &[Outcome], options: &Options, prints: bool) {
    let remarks = remarks::of(lifted, outcomes);
    if let Some(folder) = &options.export {
        files::export(lifted, outcomes, folder);
    }
    if let Some(folder) = &options.report {
        files::extend_page(lifted, &remarks, folder);
    }
    if !prints {
        return remarks.iter().for_each(|remark| remark.emit(lifted));
    }
    for (index, outcome) in outcomes.iter().enumerate() {
        let (name, verdict) = (&lifted.function.name, Remark::new(lifted, outcome).message());
        let model = outcome.descriptions.text.as_deref().unwrap_or_default();
        print(&format!("nest {index} of '{name}':\n{model}  result: {verdict}\n"));
    }
}
