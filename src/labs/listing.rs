//! Showing the source that really ran, cut from the file that was compiled.

use anyhow::{Context, Result};

use crate::report::Figure;

/// The regions of `source` with these names, as one block of Rust. Pass the file's `include_str!`.
/// A region lies between the lines `// listing: NAME` and `// end listing`.
pub fn listing(source: &str, names: &[&str]) -> Result<Figure> {
    let cut = |name: &&str| {
        region(source, name).with_context(|| format!("the source has no listing called `{name}`"))
    };
    let regions = names.iter().map(cut).collect::<Result<Vec<String>>>()?;
    Ok(Figure::Text(format!("```rust\n{}\n```", regions.join("\n"))))
}

fn region(source: &str, name: &str) -> Option<String> {
    let lines: Vec<&str> = source.lines().collect();
    let opening = format!("// listing: {name}");
    let start = lines.iter().position(|line| line.trim() == opening)?;
    let indent = lines[start].strip_suffix(lines[start].trim_start())?;
    let rest = &lines[start + 1..];
    let end = rest.iter().position(|line| line.trim() == "// end listing")?;
    let unindented = rest[..end].iter().map(|line| line.strip_prefix(indent).unwrap_or(line));
    Some(unindented.collect::<Vec<&str>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_is_found_by_its_whole_name_and_unindented() {
        let source = "// listing: ab\nno\n// end listing\n  // listing: a\r\n  if x {\n    y\n  }\n  // end listing\n// listing: open\n";
        let expected = Figure::Text("```rust\nif x {\n  y\n}\n```".to_owned());
        assert_eq!(listing(source, &["a"]).unwrap(), expected);
        assert!(listing(source, &["open"]).is_err());
        assert!(listing(source, &["missing"]).is_err());
    }
}
