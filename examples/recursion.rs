//! The recursion exercises that go with the N-Queens assignment.
//!
//! They work on grapheme clusters, which are what a reader takes for one character, so an accent stays
//! on its letter. Each call halves its work, so no text or number is deep enough to overflow the stack.
//!
//! Run with `cargo run --example recursion`.

use unicode_segmentation::UnicodeSegmentation;

fn characters(text: &str) -> Vec<&str> {
    text.graphemes(true).collect()
}

fn reverse(text: &str) -> String {
    fn reversed(characters: &[&str]) -> String {
        match characters.split_at(characters.len() / 2) {
            ([], rest) => rest.concat(),
            (front, back) => reversed(back) + &reversed(front),
        }
    }
    reversed(&characters(text))
}

fn is_palindrome(text: &str) -> bool {
    /// Whether `back`, which is as long as `front`, is `front` backwards.
    fn mirrors(front: &[&str], back: &[&str]) -> bool {
        if front.len() <= 1 {
            return front == back;
        }
        let (outer_front, inner_front) = front.split_at(front.len() / 2);
        let (inner_back, outer_back) = back.split_at(inner_front.len());
        mirrors(outer_front, outer_back) && mirrors(inner_front, inner_back)
    }
    let characters = characters(text);
    let half = characters.len() / 2;
    mirrors(&characters[..half], &characters[characters.len() - half..])
}

fn count_down(from: i32) -> String {
    fn span(high: i32, low: i32) -> String {
        if high == low {
            return if high == 0 { "Go!".into() } else { format!("{high},") };
        }
        let middle = low + (high - low) / 2;
        span(high, middle + 1) + &span(middle, low)
    }
    if from < 0 { String::new() } else { span(from, 0) }
}

fn main() {
    println!("{}", reverse("bulb"));
    println!("{}", is_palindrome("wow"));
    println!("{}", count_down(5));
}

#[test]
fn reverses() {
    for (text, expected) in [("bulb", "blub"), ("", ""), ("a", "a"), ("noe\u{308}l 🇳🇴", "🇳🇴 le\u{308}on")]
    {
        assert_eq!(reverse(text), expected);
    }
}

#[test]
fn tells_palindromes() {
    for text in ["wow", "", "noon", "racecar", "e\u{301}te\u{301}"] {
        assert!(is_palindrome(text), "{text}");
    }
    for text in ["bulb", "cat", "abcdba", "e\u{301}te"] {
        assert!(!is_palindrome(text), "{text}");
    }
}

#[test]
fn counts_down() {
    assert_eq!([5, 0, -1, i32::MIN].map(count_down), ["5,4,3,2,1,Go!", "Go!", "", ""]);
}

#[test]
fn long_input_does_not_overflow_the_stack() {
    let text = "é".repeat(300_000);
    assert!(is_palindrome(&text) && reverse(&text) == text);
    assert!(count_down(300_000).starts_with("300000,299999,"));
}
