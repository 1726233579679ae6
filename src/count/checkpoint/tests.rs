use super::Shard;
use super::log::{Log, LogHeader};

fn read(text: &[u8]) -> Result<Log, String> {
    Log::read(text, |_, _| {})
}

fn sample() -> (Log, String) {
    let header = LogHeader {
        board: r#"{"n":9,"queens":[]}"#.into(),
        scheme: "test-1".into(),
        units: 40,
        shard: Shard { index: 2, count: 3 },
    };
    let (mut log, mut text) = Log::new(header);
    text += &log.record(&[2, 0, 1, 5], 300);
    text += &log.record(&[3], 1 << 70);
    (log, text)
}

#[test]
fn shards_deal_out_every_unit_once() {
    for (units, count) in (0..40).flat_map(|units| (1..9).map(move |count| (units, count))) {
        let shards = (1..=count).map(|index| Shard { index, count });
        let mut dealt: Vec<u64> = shards
            .flat_map(|shard| (0..shard.len(units)).map(move |position| shard.unit(position)))
            .collect();
        dealt.sort_unstable();
        assert!(dealt.into_iter().eq(0..units));
    }
}

#[test]
fn a_log_reads_back() {
    let (written, text) = sample();
    let read = self::read(text.as_bytes()).unwrap();
    assert_eq!((&read.header, read.tally, read.len), (&written.header, 300 + (1 << 70), text.len() as u64));
    assert_eq!(read.missing(), [4..5, 6..13]);
}

#[test]
fn a_torn_end_costs_only_the_last_record() {
    let (_, text) = sample();
    let last_line = text.trim_end().rfind('\n').unwrap() + 1;
    for (len, padding) in (last_line..text.len()).flat_map(|len| [(len, ""), (len, "\0\0\0")]) {
        let log = read((text[..len].to_owned() + padding).as_bytes()).unwrap();
        assert_eq!((log.tally, log.len), (300, last_line as u64));
    }
}

#[test]
fn every_flipped_bit_is_refused() {
    let (_, text) = sample();
    for (at, bit) in (0..text.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut damaged = text.clone().into_bytes();
        damaged[at] ^= 1 << bit;
        assert!(read(&damaged[..]).is_err(), "byte {at}, bit {bit}");
    }
}

#[test]
fn a_dropped_or_repeated_line_is_refused() {
    let (_, text) = sample();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    for order in [&[0, 1, 2, 4][..], &[0, 1, 2, 3, 4, 4], &[0, 1, 2, 4, 3]] {
        assert!(read(order.iter().map(|&i| lines[i]).collect::<String>().as_bytes()).is_err());
    }
}

#[test]
fn sound_checksums_do_not_excuse_a_unit_counted_twice_or_foreign() {
    for (position, reason) in [(1, "counted twice"), (13, "not of this shard")] {
        let (mut log, text) = sample();
        let error = read((text + &log.record(&[position], 3)).as_bytes()).err().unwrap();
        assert!(error.contains(reason), "{error}");
    }
}
