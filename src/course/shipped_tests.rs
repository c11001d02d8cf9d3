//! The built-in lessons load. `hwtutor lesson check` runs their goals and kernels.

use super::Course;

#[test]
fn the_built_in_course_is_sound() {
    let loaded = Course::builtin();
    let problems: Vec<String> = loaded.problems.iter().map(ToString::to_string).collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n\n"));
    assert!(!loaded.course.lessons.is_empty());
}
