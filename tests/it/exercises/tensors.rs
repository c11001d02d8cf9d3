use super::Case;

pub fn reference(step: &str, case: &Case) -> Option<Vec<(&'static str, Vec<f64>)>> {
    let ("channels-first", &[_, h, w, c]) = (step, &case.input("size")[..]) else { return None };
    let mut out = Vec::new();
    for image in case.input("a").chunks((h * w * c) as usize) {
        for colour in 0..c as usize {
            out.extend(image[colour..].iter().step_by(c as usize));
        }
    }
    Some(vec![("out", out)])
}
