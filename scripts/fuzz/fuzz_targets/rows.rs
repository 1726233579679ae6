#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| nqueens_fuzz::read(nqueens::format::Format::Rows, data));
