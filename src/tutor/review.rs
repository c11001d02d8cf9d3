//! Bringing back the questions that were missed.

use super::Tutor;
use crate::course::{Step, StepKind, StepRef};
use crate::progress::Happening;

impl Tutor {
    /// The quizzes, on any track, that were answered wrongly or given up on since their last review.
    pub fn missed(&self) -> Vec<StepRef> {
        let is_quiz = |at: &StepRef| matches!(self.step(*at).kind, StepKind::Quiz(_));
        self.course.all_steps().filter(is_quiz).filter(|at| self.record(*at).missed).collect()
    }

    /// A lesson of these questions, with their earlier answers and hints forgotten.
    pub fn review(&self, questions: &[StepRef]) -> Tutor {
        let question = |at: &StepRef| {
            let (lesson, step) = (&self.course.lessons[at.lesson], self.step(*at));
            Step { title: format!("{} › {}", lesson.title, step.title), ..step.clone() }
        };
        self.scratch("Review", questions.iter().map(question).collect())
    }

    /// Takes `question` out of the review if it has been answered rightly at `at` in `review`,
    /// without the answer being shown. That also completes a step that was left undone.
    pub fn settle_review(&mut self, question: StepRef, review: &Tutor, at: StepRef) {
        let there = review.record(at);
        if there.done && !there.solution_shown && self.record(question).missed {
            self.log(question, Happening::Reviewed);
            self.complete(question);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tutor::Answer;
    use crate::tutor::tests::sample_tutor;

    #[test]
    fn only_a_right_answer_in_the_review_clears_a_miss_and_the_disk_remembers() {
        let (dir, course) = (tempfile::tempdir().unwrap(), sample_tutor().course);
        let open = || Tutor::new(course.clone(), Some(dir.path().to_owned()));
        let [choose, number, several, double] = ["choose", "number", "several", "double"]
            .map(|step| course.find(&format!("sample/{step}")).unwrap());
        let (wrong, right) = (Answer::Choices(vec![0]), Answer::Choices(vec![1]));
        let mut tutor = open();
        tutor.answer(choose, &wrong).unwrap();
        tutor.answer(choose, &right).unwrap();
        tutor.answer(several, &Answer::Choices(vec![0, 2])).unwrap();
        [number, double, double].into_iter().for_each(|at| tutor.give_help(at));
        drop(tutor);

        let mut tutor = open();
        assert_eq!(tutor.missed(), [choose, number]);
        let mut review = tutor.review(&tutor.missed());
        let [first, second] = [0, 1].map(|step| StepRef { lesson: 0, step });
        review.answer(first, &wrong).unwrap();
        tutor.settle_review(choose, &review, first);
        review.give_help(second);
        review.answer(second, &Answer::Number("2048".into())).unwrap();
        tutor.settle_review(number, &review, second);
        assert_eq!(tutor.missed(), [choose, number]);
        review.answer(first, &right).unwrap();
        tutor.settle_review(choose, &review, first);
        drop(tutor);

        let mut tutor = open();
        assert_eq!((tutor.missed(), tutor.record(choose).answers.len()), (vec![number], 2));
        tutor.answer(choose, &wrong).unwrap();
        assert_eq!(tutor.missed(), [choose, number]);
    }
}
