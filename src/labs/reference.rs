//! A lab's declaration as Markdown, for `--describe` and `docs/labs.md`.

use super::Lab;

impl Lab {
    pub fn reference(&self) -> String {
        let mut text = format!("## {}\n\n{}\n", self.name, self.summary);
        let mut table = |header: [&str; 4], rows: Vec<[String; 4]>| {
            if !rows.is_empty() {
                text += &format!("\n| {} |\n|---|---|---|---|\n", header.join(" | "));
            }
            for row in rows {
                text += &format!("| {} |\n", row.map(|cell| cell.replace('|', "\\|")).join(" | "));
            }
        };
        let code = |word: &str| if word.is_empty() { String::new() } else { format!("`{word}`") };
        let params = self.params.iter().map(|param| {
            [code(param.name), code(param.default), param.allowed(), param.help.to_owned()]
        });
        table(["Parameter", "Default", "Allowed", "Meaning"], params.collect());
        let metrics = self.metrics.iter().map(|metric| {
            [
                code(metric.name),
                metric.unit.to_owned(),
                metric.source.word().to_owned(),
                metric.help.to_owned(),
            ]
        });
        table(["Metric", "Unit", "Source", "Meaning"], metrics.collect());
        text
    }
}
