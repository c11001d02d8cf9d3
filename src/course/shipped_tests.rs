//! The built-in lessons load. `hwtutor lesson check` runs their goals and kernels.

use super::Course;

#[test]
fn the_built_in_course_is_sound() {
    let loaded = Course::builtin();
    let problems: Vec<String> = loaded.problems.iter().map(ToString::to_string).collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n\n"));
    assert!(!loaded.course.lessons.is_empty());
}

#[test]
fn tracks_from_before_the_exercises_in_c_still_load() {
    let folder = tempfile::tempdir().unwrap();
    let outline = "format = 1\nid = 'mine'\ntitle = 'Mine'\ntrack = [
        { id = 'whole', title = 'T', steps = ['branching', 'pipelines', 'caches', 'cores'] },
        { id = 'multiply', title = 'T', steps = ['matmul', 'matmul-cpu'] },
        { id = 'ranges', title = 'T', steps = ['pipelines/question..curve', 'pipelines/order..vector'] },
    ]";
    std::fs::write(folder.path().join("course.toml"), outline).unwrap();
    assert_eq!(Course::load(Some(folder.path())).unwrap().problems, []);
}

/// Loading does not insist on this, for the sake of older tracks.
#[test]
fn a_built_in_track_takes_what_its_exercises_in_c_need() {
    let course = Course::builtin().course;
    for track in &course.tracks {
        for (position, at) in track.steps.iter().enumerate() {
            for need in &course.step(*at).needs {
                let needed = course.find(need).unwrap();
                let is_met =
                    track.steps[..position].contains(&needed) || course.step(needed).is_extra;
                assert!(is_met, "`{}` omits `{need}`", track.id);
            }
        }
    }
}
