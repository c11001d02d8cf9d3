//! The broker's one loop: requests and workers' messages in, commands and replies out.

use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use super::Options;
use super::cache::ResultCache;
use super::event::Event;
use super::mailbox::Message;
use super::scheduler::{Scheduler, Waiter};
use super::slot::{State, WorkerSlot};
use crate::labs::Update;
use crate::worker::keeper::{KeeperCommand, KeeperMessage, Limits};
use crate::worker::launcher::KeeperEvent;
use crate::worker::ticket::Submission;
use crate::worker::{PATIENCE, Reply, Request};

/// Time spent suspended counts as one tick, so that it is not taken for a worker's silence.
const TICK: Duration = Duration::from_secs(1);

pub struct Dispatcher {
    scheduler: Scheduler,
    cache: ResultCache,
    slots: Vec<WorkerSlot>,
    limits: Limits,
    events: Sender<Event>,
    log: Box<dyn Fn(&str) + Send>,
}

impl Dispatcher {
    pub fn new(options: Options, events: Sender<Event>) -> Dispatcher {
        let Options { launchers, limits, reuse_for, log, .. } = options;
        let slots = launchers.into_iter().map(WorkerSlot::new).collect();
        let (scheduler, cache) = (Scheduler::default(), ResultCache::new(reuse_for));
        Dispatcher { scheduler, cache, slots, limits, events, log }
    }

    pub fn run(mut self, inbox: &Receiver<Event>) {
        self.start_workers();
        let mut last_tick = Instant::now();
        loop {
            match inbox.recv_timeout(TICK) {
                Ok(Event::Submit(waiter, submission)) => self.submit(waiter, *submission),
                Ok(Event::Leave(id)) => self.leave(id),
                Ok(Event::Worker { index, generation, event })
                    if generation == self.slots[index].generation =>
                {
                    self.handle_worker_event(index, event);
                }
                Ok(Event::Trouble(news)) => (self.log)(&news),
                Ok(Event::Close) => return self.scheduler.fail_all("The queue was shut down."),
                Ok(Event::Worker { .. }) | Err(_) => {}
            }
            if last_tick.elapsed() >= TICK {
                last_tick = Instant::now();
                self.count_silence();
            }
            self.hand_out_work();
            self.announce_places();
        }
    }

    fn submit(&mut self, waiter: Waiter, Submission { request, is_afresh }: Submission) {
        use Request::{Act, Debug, Draw, Grade, Launch, LaunchOnCpu, Open, Simulate};
        if let Open { .. }
        | Debug { .. }
        | Launch { .. }
        | LaunchOnCpu { .. }
        | Simulate { .. }
        | Act { .. }
        | Draw { .. }
        | Grade { .. } = request
        {
            return waiter.mailbox.fail("The queue takes only measurements.");
        }
        match self.cache.find(&request, Instant::now()).filter(|_| !is_afresh) {
            Some(reply) => waiter.mailbox.post(&Message::new(&reply)),
            None => self.scheduler.join(waiter, request),
        }
    }

    fn leave(&mut self, id: u64) {
        if let Some(run) = self.scheduler.leave(id)
            && let Some(slot) = self.slots.iter_mut().find(|it| it.current_run() == Some(run))
        {
            slot.send(&KeeperCommand::Stop);
        }
    }

    fn handle_worker_event(&mut self, index: usize, event: KeeperEvent) {
        let slot = &mut self.slots[index];
        let log = |text: String| (self.log)(&format!("Worker {}: {text}", index + 1));
        if let (KeeperEvent::Message(_), State::Ready { silence, .. }) = (&event, &mut slot.state) {
            *silence = Duration::ZERO;
        }
        match (event, &mut slot.state) {
            (KeeperEvent::Message(KeeperMessage::Here { host }), State::Starting { .. }) => {
                log(format!("ready on {host}."));
                slot.state = State::Ready { host, run: None, silence: Duration::ZERO };
            }
            (
                KeeperEvent::Message(KeeperMessage::Reply { run, reply }),
                State::Ready { run: current, .. },
            ) => {
                current.take_if(|it| *it == run && reply.is_final());
                self.pass_on(run, *reply);
            }
            (KeeperEvent::Remark(line), State::Starting { remark })
                if remark.as_ref() != Some(&line) =>
            {
                log(line.clone());
                *remark = Some(line);
            }
            (KeeperEvent::Noise(line), _) => {
                log(format!(
                    "ignoring output that is not hwtutor's, as from a login script: {line}"
                ));
            }
            (KeeperEvent::Ended(cause), _) => self.lose(index, &cause),
            (KeeperEvent::Message(_) | KeeperEvent::Remark(_), _) => {}
        }
    }

    fn pass_on(&mut self, run: u64, mut reply: Reply) {
        if !reply.is_final() {
            if let Some(job) = self.scheduler.running(run) {
                job.broadcast(&Message::new(&reply));
            }
            return;
        }
        let Some(mut job) = self.scheduler.finish(run) else { return };
        if let Some(remarks) = reply.remarks() {
            remarks.origin.get_or_insert_default().shared_by = job.waiters.len();
        }
        job.broadcast(&Message::new(&reply));
        self.cache.keep(job.request, reply, Instant::now());
    }

    /// The run that it had gets one more try, in case the run itself is what kills workers.
    fn lose(&mut self, index: usize, cause: &str) {
        let slot = &mut self.slots[index];
        let (run, why) = (slot.current_run(), slot.lose(cause));
        (self.log)(&format!("Worker {}: {why}", index + 1));
        let Some(run) = run else { return };
        match self.scheduler.running(run) {
            Some(job) if !job.has_lost_a_worker => job.requeue(),
            _ => self.pass_on(run, Reply::Lost(why)),
        }
    }

    fn count_silence(&mut self) {
        for index in 0..self.slots.len() {
            if let State::Ready { silence, .. } = &mut self.slots[index].state {
                *silence += TICK;
                if *silence > PATIENCE {
                    self.lose(index, &format!("it said nothing for {} s.", PATIENCE.as_secs()));
                }
            }
        }
    }

    fn start_workers(&mut self) {
        for (index, slot) in self.slots.iter_mut().enumerate().filter(|(_, it)| it.is_due()) {
            slot.start(index, &self.events);
        }
    }

    fn hand_out_work(&mut self) {
        if self.scheduler.waiting().next().is_none() {
            return;
        }
        self.start_workers();
        for slot in self.slots.iter_mut().filter(|slot| slot.is_idle()) {
            let Some((run, job)) = self.scheduler.start_next() else { break };
            let progress = Update::Progress { share: 0.0, doing: "starting".to_owned() };
            job.broadcast(&Message::new(&Reply::Update(progress)));
            let request = job.request.clone().into();
            slot.send(&KeeperCommand::Run { run, request, limits: self.limits });
        }
        let failures = self.slots.iter().map(|slot| match &slot.state {
            State::Down { why, .. } => Some(why.as_str()),
            _ => None,
        });
        if let Some([why, ..]) = failures.collect::<Option<Vec<&str>>>().as_deref() {
            self.scheduler.fail_all(why);
        }
    }

    fn announce_places(&mut self) {
        let hold_up = self.hold_up().unwrap_or_default();
        for (ahead, job) in self.scheduler.waiting().enumerate() {
            let place = match ahead {
                0 => "You are next in the queue.".to_owned(),
                _ => format!("You are number {} in the queue.", ahead + 1),
            };
            let loss = if job.has_lost_a_worker { " The worker was lost mid-run." } else { "" };
            let status = format!("{place}{loss}{hold_up}");
            if job.status != status {
                job.broadcast(&Message::new(&Reply::Update(Update::Waiting(status.clone()))));
                job.status = status;
            }
        }
    }

    /// Why the queue is not moving, when no worker is ready.
    fn hold_up(&self) -> Option<String> {
        if self.slots.iter().any(|slot| matches!(slot.state, State::Ready { .. })) {
            return None;
        }
        self.slots.iter().find_map(|slot| {
            let State::Starting { remark } = &slot.state else { return None };
            let remark = remark.as_ref().map(|it| format!(" It says: {it}")).unwrap_or_default();
            Some(format!(" Waiting for {} to start a worker.{remark}", slot.launcher.name()))
        })
    }
}
