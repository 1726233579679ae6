#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| nqueens_fuzz::recognise(b"", data));
