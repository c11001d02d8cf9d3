//! How long a course takes to load: the built-in one, and 1,000 copies of its lessons.

use std::fs;
use std::path::Path;
use std::time::Instant;

use hwtutor::course::Course;

const LESSONS: usize = 1000;
const TARGET_MS: f64 = 500.0;

fn main() {
    let built_in = Course::builtin().course.lessons;
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("lessons");
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = 0;
    for (number, lesson) in built_in.iter().cycle().take(LESSONS).enumerate() {
        let text = fs::read_to_string(sources.join(format!("{}.toml", lesson.id))).unwrap();
        let id = format!("copy-{number}");
        let text = text.replacen(&format!("id = \"{}\"", lesson.id), &format!("id = \"{id}\""), 1);
        bytes += text.len();
        fs::write(folder.path().join(format!("{id}.toml")), text).unwrap();
    }
    println!("{:40} {:8.1} ms", "the built-in course", median_ms(None, built_in.len()));
    let taken = median_ms(Some(folder.path()), built_in.len() + LESSONS);
    let what = format!("with {LESSONS} more lessons, {:.1} MB", bytes as f64 / 1e6);
    let verdict = if taken > TARGET_MS { "  MISSED" } else { "" };
    println!("{what:40} {taken:8.1} ms  target {TARGET_MS}{verdict}");
}

fn median_ms(folder: Option<&Path>, lessons: usize) -> f64 {
    let mut times = [0.0; 5].map(|_| {
        let start = Instant::now();
        let loaded = Course::load(folder).unwrap();
        let taken = start.elapsed().as_secs_f64() * 1e3;
        assert_eq!((loaded.problems.first(), loaded.course.lessons.len()), (None, lessons));
        taken
    });
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
