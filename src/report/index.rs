//! The index over the pages of all files of a build.

use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// One nest, as the file beside its page has it on one line.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// The file that was compiled, if it was there to be read.
    pub source: Option<PathBuf>,
    pub page: String,
    pub function: String,
    pub file: String,
    pub line: u32,
    pub message: String,
    /// The estimated speed-up, or else the family of the cause.
    pub verdict: Result<f64, String>,
    /// How often its busiest loop repeats in the build's profile.
    pub count: Option<u64>,
}

impl Entry {
    /// The iterations' worth of time that are saved or at stake, and then the estimate alone.
    fn rank(&self) -> (f64, f64) {
        let (count, gain) = (self.count.unwrap_or(0) as f64, self.verdict.as_ref().ok());
        gain.map_or((count, 0.0), |gain| (count * (1.0 - 1.0 / gain.max(1.0)), *gain))
    }
}

pub fn lines(entries: &[Entry]) -> String {
    entries.iter().map(|own| format!("{}\n", json!(own))).collect()
}

/// Those of the lines that are whole.
pub fn entries(lines: &str) -> Vec<Entry> {
    lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

pub fn page(mut entries: Vec<Entry>) -> Result<String, minijinja::Error> {
    entries.sort_by(|a, b| {
        let order = b.rank().partial_cmp(&a.rank()).unwrap_or(std::cmp::Ordering::Equal);
        order.then_with(|| {
            (&a.file, a.line, &a.message, &a.page).cmp(&(&b.file, b.line, &b.message, &b.page))
        })
    });
    let mut causes = BTreeMap::<_, Vec<_>>::new();
    for own in &entries {
        own.verdict
            .as_ref()
            .err()
            .into_iter()
            .for_each(|cause| causes.entry(cause).or_default().push(own));
    }
    let mut causes = Vec::from_iter(causes);
    causes.sort_by_key(|(_, all)| std::cmp::Reverse((all[0].count, all.len())));
    let optimized: Vec<_> = entries.iter().filter(|own| own.verdict.is_ok()).collect();
    let is_profiled = entries.iter().any(|own| own.count.is_some());
    let data = json!({ "optimized": optimized, "causes": causes, "total": entries.len(), "is_profiled": is_profiled });
    super::page::render(include_str!("index.html"), data)
}
