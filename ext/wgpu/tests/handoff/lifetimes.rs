//! Whichever side goes first, nothing in use is freed, and nothing stays behind.

use std::sync::mpsc;

use gst_gpubridge_wgpu::GpuError;

use crate::double::{DOUBLE, Stage};
use crate::support::*;

pub fn arrays_outlive_their_pipeline() {
    need_cuda();
    let bridge = bridge();
    let (device, _queue) = (bridge.device().clone(), bridge.queue().clone());
    let samples = collect(&bridge, &cuda_source(2, 5000, 20_000));
    let input = bridge.input(&samples[1]).unwrap();
    drop((samples, bridge));
    assert!(download(&device, input.buffer()) == pattern_bytes(1, 5000));

    // The pipeline's memory is freed now, but for this import.
    let buffer = input.buffer().clone();
    drop(input);
    assert!(download(&device, &buffer) == pattern_bytes(1, 5000));
}

pub fn results_outlive_their_bridge() {
    let result = {
        let bridge = bridge();
        Stage::new(&bridge, DOUBLE).process(&upload(&bridge, &to_bytes(0..100_000))).unwrap()
    };
    assert!(read(&bridge(), &result) == to_bytes((0..200_000).step_by(2)));
}

pub fn imports_go_with_the_pipeline() {
    need_cuda();
    let bridge = bridge();
    let open_files = || std::fs::read_dir("/proc/self/fd").unwrap().count();
    let mut counts = Vec::new();
    for _ in 0..80 {
        let samples = collect(&bridge, &cuda_source(1, 64, 1000));
        assert!(read(&bridge, &samples[0]) == pattern_bytes(0, 64));
        drop(samples);
        bridge.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        counts.push(open_files());
    }
    assert!(counts[79] <= counts[49] + 4, "open files by cycle: {counts:?}");
}

pub fn arrays_may_be_dropped_in_callbacks() {
    let bridge = bridge();
    let (sender, receiver) = mpsc::channel();
    for number in 0..20 {
        let input = bridge.input(&upload(&bridge, &pattern_bytes(number, 1000))).unwrap();
        let sender = sender.clone();
        bridge.queue().on_submitted_work_done(move || {
            drop(input);
            sender.send(()).unwrap();
        });
    }
    bridge.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(receiver.try_iter().count(), 20);
}

pub fn destroyed_buffer_is_replaced() {
    let bridge = bridge();
    let sample = upload(&bridge, b"kept");
    bridge.input(&sample).unwrap().buffer().destroy();
    assert_eq!(read(&bridge, &sample), b"kept");
    assert_eq!(bridge.stats().imports, 1);
}

pub fn destroyed_device_is_an_error() {
    need_no_real_gpu();
    let bridge = bridge();
    let sample = upload(&bridge, b"kept");
    let input = bridge.input(&sample).unwrap();
    let output = bridge.output_like(&input).unwrap();
    bridge.device().destroy();

    assert!(output.finish().unwrap_err().matches(GpuError::Failed));
    drop(input);
    assert!(bridge.input(&sample).unwrap_err().matches(GpuError::Failed));
    assert!(bridge.output(&caps("uint8"), 100_000).unwrap_err().matches(GpuError::Failed));
    drop(bridge);
    assert_eq!(read(&self::bridge(), &sample), b"kept");
}
