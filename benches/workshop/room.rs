//! The room's day. A third of the attendees type in the editor and a third page through steps,
//! throughout. The last third page at first, and then run labs and check kernels all at once.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use hwtutor::course::Course;
use hwtutor::progress::StepKey;
use hwtutor::workshop::board::{Board, Note};

use crate::attendee::{Attendee, TYPING};
use crate::figures::{percentile, show};
use crate::memory::Memory;
use crate::support::ssh::Server;
use crate::support::{Learner, PROGRAM};

const FULL_CROWD: usize = 300;
const STEADY_WORK: Duration = Duration::from_secs(15);
const BETWEEN_SAMPLES: Duration = Duration::from_millis(500);

pub fn main() {
    let count = std::env::var("HWTUTOR_CROWD").map_or(Some(FULL_CROWD), |it| it.parse().ok());
    let count = count.filter(|count| (3..=FULL_CROWD).contains(count));
    let count = count.expect("HWTUTOR_CROWD is a number from 3 to 300");
    let instructor = Learner::new();
    let server = Server::start(PROGRAM, &instructor.data_dir(), &[]);

    let start = Instant::now();
    let mut crowd = together(0..count, |number| Attendee::join(&server, number));
    show(&format!("{count} attendees join"), start.elapsed().as_secs_f64(), "s", 30.0);

    invite(&server, &mut crowd, "matmul-gpu/register-tile");
    together(&mut crowd[count - count / 3..], |typist| {
        typist.press("\r", "Esc task");
        typist.habit = TYPING;
    });
    let start = Instant::now();
    let delays = together(&mut crowd, |it| it.work_until(|| start.elapsed() > STEADY_WORK));
    show_delays("key to screen", &delays.concat());
    let seats = Memory::under(server.child.id()).seats;
    assert_eq!(seats.len(), count, "every seat is alive");
    show("memory (PSS) of a seat, mean", seats.iter().sum::<f64>() / count as f64, "MB", 5.0);
    show("memory (PSS) of a seat, largest", percentile(&seats, 1.0), "MB", 5.0);

    let (keen, others) = crowd.split_at_mut(count / 3);
    invite(&server, keen, "branching/measure");
    let rush = Rush::of(&server, keen, others, |it| it.run_lab("s"));
    show(&format!("{} run the same lab, last result", keen.len()), rush.seconds, "s", 10.0);

    let tuners = &mut keen[..count.div_ceil(5)];
    invite(&server, tuners, "matmul-cpu/blocks");
    together(&mut *tuners, |it| it.press("e", "Settings for"));
    let rush =
        Rush::of(&server, tuners, others, |it| it.run_lab(&format!("{}\r", 8 * (it.number + 1))));
    let what = format!("{} try different block sizes, last answer", tuners.len());
    show(&what, rush.seconds, "s", 20.0);

    invite(&server, keen, "matmul-gpu/tiled");
    together(&mut *keen, |it| {
        // A right answer is the dearest to check, as it goes through every launch.
        it.press("hhhht", "This is the answer");
        let mark = format!("/* draft {} */", it.number);
        it.press(&format!("\x1b[H{mark}"), &mark);
    });
    let rush = Rush::of(&server, keen, others, |it| it.press("\x12", "Pass:"));
    show(&format!("{} check a tiled matmul, last verdict", keen.len()), rush.seconds, "s", 30.0);
    show_delays("  keys meanwhile", &rush.delays);
    show("  memory (PSS) of the room, peak", rush.megabytes, "MB", 4000.0);
}

/// What happened when a group all acted at once, while the others carried on.
struct Rush {
    seconds: f64,
    /// Of the others' keys.
    delays: Vec<f64>,
    megabytes: f64,
}

impl Rush {
    fn of(
        server: &Server,
        group: &mut [Attendee],
        others: &mut [Attendee],
        act: impl Fn(&mut Attendee) + Sync,
    ) -> Rush {
        let (pid, act) = (server.child.id(), &act);
        let (rushing, start) = (Arc::new(()), Instant::now());
        let watch = Arc::downgrade(&rushing);
        let is_over = || watch.strong_count() == 0;
        thread::scope(|scope| {
            // Dropped by a panic too, so that the others stop.
            let rushing = rushing;
            let delays = scope.spawn(|| together(others, |it| it.work_until(is_over)).concat());
            let peak = scope.spawn(|| {
                let mut peak = 0.0;
                loop {
                    thread::sleep(BETWEEN_SAMPLES);
                    peak = Memory::under(pid).total.max(peak);
                    if is_over() {
                        return peak;
                    }
                }
            });
            together(group, act);
            let seconds = start.elapsed().as_secs_f64();
            drop(rushing);
            Rush { seconds, delays: delays.join().unwrap(), megabytes: peak.join().unwrap() }
        })
    }
}

fn invite(server: &Server, group: &mut [Attendee], step: &str) {
    let course = Course::builtin().course;
    let at = course.find(step).unwrap();
    let lesson = &course.lessons[at.lesson];
    let step = &lesson.steps[at.step];
    let key = StepKey {
        course: lesson.course_id.clone(),
        lesson: lesson.id.clone(),
        step: step.id.clone(),
    };
    Board::post(server.room.folder(), None, Note::Invitation { step: key }).unwrap();
    let title = step.title.as_str();
    together(group, |attendee| attendee.accept_invitation(title));
}

/// On a thread each.
fn together<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let work = &work;
    thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|it| scope.spawn(move || work(it))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn show_delays(what: &str, delays: &[f64]) {
    if delays.is_empty() {
        return println!("{what}: none was pressed in so short a time");
    }
    let what = format!("{what}, 99th percentile of {}", delays.len());
    show(&what, percentile(delays, 0.99), "ms", 100.0);
}
