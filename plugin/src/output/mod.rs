//! What the compiler puts out beside the code: remarks, printed models and files.

mod advice;
mod files;
mod pages;
mod remarks;

use crate::lift::Lifted;
use crate::llvm::print;
use orthant_core::driver::Outcome;
use orthant_core::options::Options;
use orthant_core::refusal::Kind;
pub use pages::finish as finish_report;
use remarks::Remark;

pub fn report(lifted: &Lifted, outcomes: &[Outcome], options: &Options, prints: bool) {
    let remarks = remarks::of(lifted, outcomes);
    // The tests set this, so that none of them passes over a fault.
    if std::env::var_os("ORTHANT_FAULTS_ARE_FATAL").is_some() {
        let refusals = outcomes.iter().filter_map(|outcome| outcome.result.as_ref().err());
        for fault in refusals.filter(|refusal| refusal.kind() == Kind::Internal) {
            lifted.unit.fail(&format!("orthant: {}: {}", lifted.function.name, fault.cause));
        }
    }
    if let Some(folder) = &options.export {
        files::per_nest(
            lifted,
            outcomes.iter().map(|each| &each.descriptions.json),
            folder,
            "json",
        );
    }
    if let Some(folder) = &options.dump {
        files::per_nest(lifted, outcomes.iter().map(|each| &each.descriptions.case), folder, "ron");
    }
    if let Some(folder) = &options.report {
        pages::extend(lifted, &remarks, folder);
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
