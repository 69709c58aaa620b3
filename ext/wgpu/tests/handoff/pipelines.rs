//! wgpu between two pipelines.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use gst::prelude::*;
use gst_gpubridge_wgpu::{Bridge, GpuError};

use crate::double::{DOUBLE, Relay, Stage};
use crate::support::*;

const ROUNDS: u32 = 100;
const MILLION: u32 = 1_000_000;
/// Mapping CUDA memory reads it on its CUDA stream.
const CUDA_READER: &str = "vulkantocuda name=out ! tensor/strided(memory:CUDAMemory) \
                           ! appsink name=end sync=false";

/// Runs `relay`, and checks that `rounds` times `count` words arrive at its end, each being
/// `expected(round, index)`. Returns the number of buffers that held them.
fn check_results(
    relay: &Relay,
    rounds: u32,
    count: u32,
    expected: impl Fn(u32, u32) -> u32 + Send + 'static,
) -> u32 {
    let (sender, receiver) = mpsc::channel();
    let (mut round, mut index) = (0, 0);
    let sink: gst_app::AppSink = relay.downstream.by_name("end").and_downcast().unwrap();
    let callbacks = gst_app::AppSinkCallbacks::builder().new_sample(move |sink| {
        let sample = sink.pull_sample().unwrap();
        let bytes = sample.buffer().unwrap().map_readable().unwrap();
        let mut wrong = 0;
        for word in bytes.as_chunks().0 {
            wrong += u32::from(u32::from_ne_bytes(*word) != expected(round, index));
            (round, index) = if index + 1 < count { (round, index + 1) } else { (round + 1, 0) };
        }
        sender.send((wrong, bytes.len())).unwrap();
        Ok(gst::FlowSuccess::Ok)
    });
    sink.set_callbacks(callbacks.build());
    relay.run().unwrap();

    let (wrong, sizes): (Vec<u32>, Vec<usize>) = receiver.try_iter().unzip();
    assert!(wrong.iter().all(|&words| words == 0), "wrong words by buffer: {wrong:?}");
    assert_eq!(sizes.iter().sum::<usize>(), rounds as usize * count as usize * 4);
    sizes.len() as u32
}

fn doubled(number: u32, index: u32) -> u32 {
    pattern(number, index).wrapping_mul(2)
}

/// Checks the counts of the bridge and of the CUDA crossings on either side.
fn check_costs(bridge: &Bridge, relay: &Relay, buffers: u32) {
    let stats = bridge.stats();
    println!("{}: {stats:?}", bridge.device().adapter_info().name);
    assert_eq!(stats.host_waits == 0, shares_semaphores());

    for element in [relay.upstream.by_name("in"), relay.downstream.by_name("out")] {
        let stats: gst::Structure = element.unwrap().property("stats");
        println!("{stats}");
        assert_eq!(stats.get("buffers"), Ok(u64::from(buffers)));
        assert_eq!(stats.get("copies"), Ok(0u64));
        assert!(stats.get("host-waits") == Ok(0u64) || !shares_semaphores());
    }
}

fn double_from_cuda(bridge: &Bridge, count: u32) {
    let source = cuda_source(ROUNDS, count, 5000);
    let relay = Relay::new(&source, Stage::new(bridge, DOUBLE), CUDA_READER).unwrap();
    assert_eq!(check_results(&relay, ROUNDS, count, doubled), ROUNDS);
    check_costs(bridge, &relay, ROUNDS);
    assert!(bridge.stats().imports < 2 * u64::from(ROUNDS), "no import was reused");
}

pub fn doubles_what_cuda_wrote_late() {
    need_cuda();
    double_from_cuda(&bridge(), MILLION);
}

/// Counts cannot show a driver that blocks inside a call, as lavapipe does.
pub fn returns_before_cuda_has_written() {
    const DELAY: Duration = Duration::from_millis(500);

    need_real_gpu();
    let bridge = bridge();
    let stage = Stage::new(&bridge, DOUBLE);
    let source = cuda_source(3, 1000, DELAY.as_micros() as u32);
    let results = pull(&bridge, &source, |sample| {
        let start = Instant::now();
        (stage.process(&sample).unwrap(), start.elapsed(), sample)
    });

    let times: Vec<Duration> = results.iter().map(|(_, time, _)| *time).collect();
    println!("{times:?}");
    assert!(times[1..].iter().all(|&time| time < DELAY / 2));
    for (number, (result, ..)) in (0..).zip(&results) {
        assert!(read(&bridge, result) == to_bytes((0..1000).map(|index| doubled(number, index))));
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut command = Command::new("gzip");
    let mut child = command.arg("-1").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(bytes).unwrap());
        child.wait_with_output().unwrap().stdout
    })
}

pub fn doubles_what_was_decompressed() {
    // The rounds repeat after a prime number, which no pool's size divides.
    const DISTINCT: u32 = 7;
    fn value(number: u32, index: u32) -> u32 {
        pattern(number % DISTINCT, index / 16)
    }

    need_cuda();
    need_element("gpudecompress");
    let bridge = bridge();
    let source = "appsrc name=file max-bytes=0 ! gpudecompress name=inflate \
                  ! arrayparse type=uint32 ! cudatovulkan name=in";
    let relay = Relay::new(source, Stage::new(&bridge, DOUBLE), CUDA_READER).unwrap();

    // Members that are short enough to be inflated in groups.
    let rounds: Vec<gst::Buffer> = (0..DISTINCT)
        .map(|round| to_bytes((0..MILLION).map(|index| value(round, index))))
        .map(|bytes| bytes.chunks(200_000).flat_map(gzip).collect::<Vec<u8>>())
        .map(gst::Buffer::from_slice)
        .collect();
    let file: gst_app::AppSrc = relay.upstream.by_name("file").and_downcast().unwrap();
    for members in rounds.iter().cycle().take(ROUNDS as usize) {
        file.push_buffer(members.clone()).unwrap();
    }
    file.end_of_stream().unwrap();

    let buffers = check_results(&relay, ROUNDS, MILLION, |n, i| value(n, i).wrapping_mul(2));
    println!("{}", relay.upstream.by_name("inflate").unwrap().property::<gst::Structure>("stats"));
    check_costs(&bridge, &relay, buffers);
}

/// Inverts the pattern in wgpu, after `spin` idle steps, for CUDA to check after `delay`.
fn invert_slowly(spin: u32, delay: u32) {
    need_cuda();
    let late_inversion = format!(
        "var x = i | 1u;
         for (var step = 0; step < {spin}; step++) {{ x = x * 1664525u + 2u; }}
         output[i] = ~input[i + (~x & 1u)];"
    );
    let wgsl = DOUBLE.replace("output[i] = 2 * input[i];", &late_inversion);
    let bridge = bridge();
    let sink = format!("vulkantocuda name=out ! cudapatternsink invert=true delay={delay}");
    let relay = Relay::new(&cuda_source(40, 1024, 0), Stage::new(&bridge, &wgsl), &sink).unwrap();
    relay.run().unwrap();
    check_costs(&bridge, &relay, 40);
}

/// Only a real GPU can expose a missing signal: lavapipe finishes a submission before it takes the
/// next.
pub fn input_is_not_reused_while_wgpu_reads() {
    invert_slowly(if on_real_gpu() { 1_000_000 } else { 2000 }, 0);
}

pub fn output_is_not_reused_while_cuda_reads() {
    invert_slowly(0, 5000);
}

pub fn runs_between_shaders() {
    const ADD_ONE: &str = "vulkancompute code=\"
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Values { uint v[]; };
        void main() { v[gl_GlobalInvocationID.x] += 1u; }\"";

    need_element("vulkancompute");
    let relay = Relay::new(
        &format!("appsrc name=numbers caps=tensor/strided,type=uint32 ! {ADD_ONE}"),
        Stage::new(&bridge(), DOUBLE),
        &format!("{ADD_ONE} ! tensor/strided ! appsink name=end sync=false"),
    )
    .unwrap();
    let source: gst_app::AppSrc = relay.upstream.by_name("numbers").and_downcast().unwrap();
    for number in 0..ROUNDS {
        source.push_buffer(gst::Buffer::from_slice(pattern_bytes(number, 4096))).unwrap();
    }
    source.end_of_stream().unwrap();
    check_results(&relay, ROUNDS, 4096, |number, index| doubled(number, index).wrapping_add(3));
}

pub fn takes_the_applications_device() {
    need_cuda();
    let instance = wgpu::Instance::default();
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();

    let (plain, its_queue) =
        pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    match Bridge::for_device(&plain, &its_queue) {
        Ok(_) => assert!(!shares_semaphores()),
        Err(error) => {
            assert!(shares_semaphores() && error.matches(GpuError::Unsupported), "{error}");
            assert!(error.message().contains("request_device"), "{error}");
        }
    }

    let (device, queue) =
        gst_gpubridge_wgpu::request_device(&adapter, &Default::default()).unwrap();
    assert!(Bridge::for_device(&device, &its_queue).unwrap_err().matches(GpuError::Invalid));
    double_from_cuda(&Bridge::for_device(&device, &queue).unwrap(), 1001);
}
