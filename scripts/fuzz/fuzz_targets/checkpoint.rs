#![no_main]

#[allow(dead_code)]
#[path = "../../../src/count/checkpoint/log.rs"]
mod log;
#[allow(dead_code)]
#[path = "../../../src/count/shard.rs"]
mod shard;

use shard::Shard;

/// Gives each line a right checksum, which the fuzzer could not find alone.
fn sealed(data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    for line in data.split(|&byte| byte == b'\n') {
        file.extend(line.iter().chain(b" "));
        file.extend(format!("{:08x}\n", crc32fast::hash(&file)).bytes());
    }
    file
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for file in [data, &sealed(data)] {
        if let Ok(log) = log::Log::read(file) {
            let units: u64 = log.done.iter().chain(&log.missing()).map(|range| range.end - range.start).sum();
            assert_eq!(units, log.header.shard.len(log.header.units));
            assert!(log.len <= file.len() as u64);
        }
    }
});
