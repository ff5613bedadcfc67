//! A line of the kernel's log, in the forms of dmesg, journalctl, syslog and `/dev/kmsg`.

use crate::sources::complaints::repeats;
use crate::values::{Address, Stamp, text};

const LEVELS: [&str; 8] = ["emerg", "alert", "crit", "err", "warn", "notice", "info", "debug"];

#[derive(Default)]
pub struct Line<'a> {
    pub host: Option<&'a str>,
    clock: Option<&'a str>,
    pub uptime: Option<f64>,
    pub stamp: Option<Stamp>,
    /// `dmesg -H` gives the time only when the minute changes.
    pub is_relative: bool,
    /// Its syslog level, where the log shows that.
    pub level: Option<u8>,
    /// The number of lines that it stands for.
    pub times: usize,
    /// Something before its text shows that the kernel wrote it.
    pub is_marked: bool,
    pub text: &'a str,
}

/// The start of a message: `mlx5_core 0000:41:00.0 eth0: `, `mlx4_en: eth1: ` or `infiniband mlx5_0: `.
pub struct Speaker<'a> {
    pub driver: &'a str,
    pub address: Option<Address>,
    pub name: Option<&'a str>,
    pub message: &'a str,
}

/// `6,339,5140900,-;text`. A priority above 7 is that of a program.
fn record(line: &str) -> Option<Line<'_>> {
    let (head, text) = line.split_once(';').filter(|_| line.starts_with(char::is_numeric))?;
    let mut fields = head.split(',').map(|field| field.parse::<u64>().ok());
    let (priority, _, microseconds) = (fields.next()??, fields.next()??, fields.next()??);
    let text = if priority > 7 { "" } else { text };
    let (uptime, level) = (Some(microseconds as f64 / 1e6), u8::try_from(priority).ok());
    Some(Line { uptime, level, is_marked: true, text, ..Line::default() })
}

impl<'a> Line<'a> {
    pub fn parse(whole: &'a str) -> Line<'a> {
        let mut line = record(whole).unwrap_or_else(|| Line::prefixed(whole));
        let (text, times) = repeats(line.text);
        // syslog's count stands before the kernel's own time.
        let text = if times > 1 { Line::prefixed(text).text } else { text };
        line.stamp = line.clock.and_then(Stamp::parse).or(line.uptime.map(Stamp::Uptime));
        Line { text, times, ..line }
    }

    /// Also says whether a time or a level stands before its text.
    pub fn with_prefix(whole: &'a str) -> (Line<'a>, bool) {
        let line = Line::parse(whole);
        let has_prefix = line.is_marked || line.is_relative || line.stamp.is_some();
        (line, has_prefix)
    }

    fn prefixed(whole: &'a str) -> Line<'a> {
        let mut line = Line { text: whole, ..Line::default() };
        if let Some((head, text)) = text::around(whole, "kernel: ")
            .filter(|(head, _)| head.is_empty() || head.ends_with(' '))
        {
            (line.clock, line.host) = head.trim_end().rsplit_once(' ').unzip();
            (line.is_marked, line.text) =
                (line.clock.is_some_and(|clock| clock.contains(char::is_numeric)), text);
        } else if let Some((level, text)) =
            whole.strip_prefix("kern  :").and_then(|rest| rest.split_once(": "))
        {
            (line.is_marked, line.text) = (true, text);
            line.level =
                LEVELS.iter().zip(0..).find(|(name, _)| **name == level.trim()).map(|l| l.1);
        } else if let [b'<', level @ b'0'..=b'7', b'>', ..] = whole.as_bytes() {
            line.level = Some(level - b'0');
            (line.is_marked, line.text) = (true, whole.get(3..).unwrap_or_default());
        }
        if let Some((time, text)) = line
            .text
            .split_once(' ')
            .filter(|(time, _)| time.get(10..11) == Some("T") && time.starts_with('2'))
        {
            (line.clock, line.text) = (Some(time), text);
        }
        // A time may be followed by the thread that wrote the line.
        while let Some((inside, text)) =
            (line.text.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']')))
                .filter(|(inside, _)| inside.contains(char::is_numeric))
        {
            let time = inside.split('<').next().unwrap_or_default().trim();
            let seconds = time
                .parse()
                .ok()
                .filter(|_| time.starts_with(char::is_numeric) && time.contains('.'));
            line.uptime = line.uptime.or(seconds);
            line.is_relative |= time.starts_with('+');
            line.clock = line.clock.or(Some(time).filter(|time| time.contains(':')));
            line.text = text;
        }
        Line { text: line.text.trim(), ..line }
    }

    /// The first line of a boot.
    pub fn is_banner(&self) -> bool {
        self.text.starts_with("Linux version ")
    }

    pub fn speaker(&self) -> Option<Speaker<'a>> {
        let (head, message) = self.text.split_once(": ")?;
        let mut words = head.split(' ');
        let (driver, second, third) = (words.next()?, words.next(), words.next());
        let address = second.and_then(Address::parse);
        let name = if address.is_some() { third } else { second };
        // IPoIB names a port as `mlx5_0, 1`.
        let driver = driver.trim_end_matches(',');
        let is_prose = words.next().is_some() || (address.is_none() && third.is_some());
        (!is_prose).then_some(Speaker { driver, address, name, message })
    }
}

/// Whether a line of a long text is the kernel's or syslog's, from its first bytes.
pub fn starts_as_log(line: &[u8]) -> bool {
    const MONTHS: &[u8] = b"JanFebMarAprMayJunJulAugSepOctNovDec";
    let is_month = |at: usize| {
        line.get(at..at + 3).is_some_and(|word| MONTHS.chunks(3).any(|month| month == word))
    };
    let start = line.get(..64).unwrap_or(line);
    match line {
        [b'<', b'0'..=b'7', b'>', ..] | [b'k', b'e', b'r', b'n', b' ', b' ', b':', ..] => true,
        [b'[', rest @ ..] => {
            is_month(5)
                || (rest.iter().position(|&byte| !b" .0123456789".contains(&byte)))
                    .is_some_and(|end| end > 8)
        }
        [b'0'..=b'9', b',', ..] | [b'0'..=b'9', b'0'..=b'9', b',', ..] => start.contains(&b';'),
        [b'2', b'0', _, _, b'-', _, _, b'-', _, _, b'T', ..] => {
            start.get(19) == Some(&b',')
                || start.windows(3).any(|three| three == b"]: " || three == b"l: ")
        }
        _ => is_month(0) && line.get(9) == Some(&b':'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::values::seeded())]
        #[test]
        fn any_prefix_leaves_the_same_text(seconds in 0..900_000u32, form in 0..5usize, text in "[a-z][a-z0-9_:. ]{0,30}[a-z]") {
            let prefix = [
                format!("[{seconds:5}.000000] "),
                format!("<4>[{seconds:5}.000000][  T12] "),
                format!("4,7,{seconds}000000,-;"),
                format!("Oct  4 04:12:47 n1 kernel: [{seconds:5}.000000] "),
                format!("kern  :warn  : [{seconds:5}.000000 <    0.000100>] "),
            ];
            let whole = format!("{}{text}", prefix[form]);
            let line = Line::parse(&whole);
            prop_assert_eq!((line.text, line.uptime), (&*text, Some(f64::from(seconds))));
            prop_assert!(starts_as_log(whole.as_bytes()));
        }

        #[test]
        fn no_line_is_too_odd(line in "(\\PC|[\\[\\]<>;:,. 0-9]){0,40}") {
            let parsed = Line::parse(&line);
            prop_assert!(line.contains(parsed.text));
            prop_assert!(parsed.speaker().is_none_or(|speaker| line.contains(speaker.message)));
        }
    }
}
