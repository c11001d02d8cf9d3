//! The compute API on whatever adapter this host has.

use super::*;

const TWO_PASSES: &str = "
    override SCALE: u32 = 1;
    @group(0) @binding(0) var<uniform> offset: u32;
    @group(0) @binding(3) var<storage, read> never_used: array<u32>;
    @group(2) @binding(1) var<storage, read_write> data: array<u32>;

    @compute @workgroup_size(2) fn scale(@builtin(global_invocation_id) id: vec3u) {
        data[id.x] *= SCALE;
    }
    @compute @workgroup_size(2) fn shift(@builtin(global_invocation_id) id: vec3u) {
        data[id.x] += offset;
    }";
const DATA: Slot = Slot { group: 2, binding: 1 };

fn device() -> &'static Device {
    open(None).unwrap().device.expect("this test needs an adapter")
}

#[test]
fn none_opens_nothing() {
    let opened = open(Some("None")).unwrap();
    assert!(opened.device.is_none() && opened.failures.is_empty());
}

#[test]
#[ignore = "needs an adapter"]
fn the_device_is_kept() {
    assert!(std::ptr::eq(device(), device()));
}

#[test]
#[ignore = "needs an adapter"]
fn dispatches_run_in_order_on_shared_buffers() {
    let scale = device().compile(TWO_PASSES, "scale", &[("SCALE", 10.0)]).unwrap();
    let shift = device().compile(TWO_PASSES, "shift", &[]).unwrap();
    let buffers = [
        Buffer::holding(0, &[7u32]),
        Buffer::zeros::<u32>(3, 4),
        Buffer::holding(DATA, &[1u32, 2, 3, 5]).read_back(),
    ];
    let dispatches = [&scale, &shift].map(|kernel| Dispatch { kernel, groups: [2, 1, 1] });
    let mut job = device().job(&buffers, &dispatches).unwrap();
    assert!(job.output::<u32>(DATA).is_err());
    for _ in 0..2 {
        job.round_trip().unwrap();
        assert_eq!(job.output::<u32>(DATA).unwrap(), [17, 27, 37, 57]);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn uploading_clears_what_the_last_run_left() {
    let kernel = &device().compile(TWO_PASSES, "shift", &[]).unwrap();
    let buffers = [Buffer::holding(0, &[7u32]), Buffer::zeros::<u32>(DATA, 2).read_back()];
    let mut job = device().job(&buffers, &[Dispatch { kernel, groups: [1, 1, 1] }]).unwrap();
    job.round_trip().unwrap();
    job.round_trip().unwrap();
    assert_eq!(job.output::<u32>(DATA).unwrap(), [7, 7]);
}

#[test]
#[ignore = "needs an adapter"]
fn mistakes_are_errors_and_the_device_survives_them() {
    let compiling = |wgsl, entry| device().compile(wgsl, entry, &[]).unwrap_err().to_string();
    assert!(compiling("fn main() { let x = nope; }", "main").contains("nope"));
    assert!(compiling(TWO_PASSES, "shif").contains("Did you mean `shift`?"));
    assert!(compiling("@compute @workgroup_size(9999) fn main() {}", "main").contains("refused"));

    let kernel = &device().compile(TWO_PASSES, "scale", &[]).unwrap();
    let running = |buffers: &[Buffer], x| {
        let job = device().job(buffers, &[Dispatch { kernel, groups: [x, 1, 1] }]);
        job.and_then(|mut job| job.round_trip()).map_err(|error| error.to_string())
    };
    let fine = Buffer::zeros::<u32>(DATA, 2);
    let cases: [(&[Buffer], u32, &str); 5] = [
        (&[], 1, "no buffer is given for `data`"),
        (&[fine, fine], 1, "two buffers"),
        (&[Buffer::zeros::<u32>(DATA, 0)], 1, "multiple of 4"),
        (&[Buffer::zeros::<u32>(DATA, usize::MAX)], 1, "allows at most"),
        (&[fine], u32::MAX, "in each dimension"),
    ];
    for (buffers, groups, expected) in cases {
        let message = running(buffers, groups).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(running(&[fine], 1), Ok(()));
}
