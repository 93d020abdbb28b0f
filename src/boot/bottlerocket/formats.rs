//! The formats of Bottlerocket's values, by the names that the settings table uses.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::facts::bottlerocket::Setting;
use crate::model::kube::{self, Effect};
use crate::model::words;

fn made_of(text: &str, punctuation: &str, most: usize) -> bool {
    (1..=most).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn shaped(text: &str, regex: &str) -> bool {
    crate::boot::shell::compile(&format!("^(?:{regex})$")).is_some_and(|regex| regex.is_match(text))
}

/// What the text should have been, if it does not have this format.
pub fn fault(format: Option<&str>, text: &str) -> Option<String> {
    let number = text.parse::<i64>().ok();
    let (fits, wanted) = match format? {
        "i32" => (text.parse::<i32>().is_ok(), "a 32-bit integer"),
        "u32" => (text.parse::<u32>().is_ok(), "a 32-bit integer of 0 or more"),
        "i64" => (number.is_some(), "a whole number"),
        "positive" => (number > Some(0), "above 0"),
        "positive-or-unlimited" => (number > Some(0) || number == Some(-1), "above 0, or -1 for no limit"),
        "limit" => (number >= Some(-1) || text == "unlimited", "-1 or more, or \"unlimited\""),
        "id-count" => (text.parse::<u32>().is_ok_and(|count| count.is_multiple_of(65536)), "a multiple of 65536"),
        "fraction" => (text.parse::<f64>().is_ok_and(|share| share > 0.0 && share <= 1.0), "above 0 and at most 1"),
        "base64" => (BASE64_STANDARD.decode(text).is_ok(), "base64 on one line"),
        "duration" => (
            !text.is_empty() && shaped(text, r"([0-9.]+h)?([0-9.]+m)?([0-9.]+s)?([0-9.]+ms)?"),
            "a duration such as 1h30m, in h, m, s and ms",
        ),
        "hostname" => (
            made_of(text, ".-", 253)
                && text == text.to_lowercase()
                && text.split('.').all(|part| (1..=63).contains(&part.len()) && !part.starts_with('-')),
            "a lower-case host name",
        ),
        "domain" => {
            (made_of(text, ".-_", 253) && !text.starts_with('.') && text.parse::<IpAddr>().is_err(), "a DNS name")
        }
        "identifier" => (made_of(text, "-", 76), "up to 76 letters, digits and hyphens"),
        "module-name" => (made_of(text, "-_", 56), "up to 56 letters, digits, - and _"),
        "cluster-name" => {
            (made_of(text, "-_", 100) && !text.starts_with(['-', '_']), "up to 100 letters, digits, - and _")
        }
        "ip" => (text.parse::<IpAddr>().is_ok(), "one IP address; for several, use a list"),
        "label-key" => (kube::pair_fault(&text.to_lowercase(), "").is_none(), "a label key, such as example.com/team"),
        "label-value" => (kube::pair_fault("key", text).is_none(), "up to 63 letters, digits, `.`, `_` and `-`"),
        "taint-value" => {
            let fits = text
                .split_once(':')
                .is_some_and(|(value, effect)| kube::pair_fault("key", value).is_none() && made_of(effect, "", 63));
            (fits, "a value, a colon and an effect, such as \"true:NoSchedule\" or \":NoSchedule\"")
        }
        "quantity" => {
            (kube::quantity(&text.replace('K', "k").replace("ki", "Ki")).is_some(), "a quantity such as 100Mi")
        }
        "threshold" => (
            kube::quantity(text).is_some() || kube::percentage(text).is_some_and(|share| (0.0..100.0).contains(&share)),
            "a quantity, or a percentage under 100%",
        ),
        "single-line" => (!text.contains(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']), "one line"),
        "url" => (!text.is_empty() && !text.split('/').take(3).any(|part| part.contains(' ')), "a URL"),
        "cpu-set" => (kube::cpu_set_size(text).is_some(), "CPU numbers and ranges, such as 0-1,4"),
        "sysctl" => {
            (made_of(text, "./_-", 128) && !text.starts_with(['.', '/']) && !text.contains(".."), "a sysctl name")
        }
        "boot-key" => (text.split('.').all(|word| made_of(word, "-_", 256)), "words joined by dots"),
        "boot-value" => (
            text.chars().all(|c| c == ' ' || c.is_ascii_graphic()) && !(text.contains('"') && text.contains('\'')),
            "printable ASCII with one kind of quote",
        ),
        "token" => (shaped(text, r"[a-z0-9]{6}\.[a-z0-9]{16}"), "6 characters, a dot and 16 characters"),
        "version" => (shaped(text, r"latest|v?[0-9]+\.[0-9]+\.[0-9]+([-+].*)?"), "\"latest\" or a version"),
        "byte-count" => (shaped(text, r"-?[0-9.]+ ?[a-zA-Z]{0,3}|unlimited"), "a number of bytes, such as 16mb"),
        "page-size" => (shaped(text, "[0-9]+[KMGT]i"), "a size such as 2Mi"),
        "page-count" => (shaped(text, "[0-9]+|[0-9]+:[0-9]+(,[0-9]+:[0-9]+)*"), "a count, or node:count pairs"),
        "mig-profile" => (shaped(text, r"[12347]|[0-9]+g\.[0-9]+gb"), "1, 2, 3, 4, 7 or a profile such as 1g.5gb"),
        "gpu-model" => (shaped(text, r"[a-z0-9]+\.[0-9]+gb"), "a model and its memory, such as a100.40gb"),
        _ => return None,
    };
    (!fits && !crate::model::opaque::contains(text)).then(|| wanted.into())
}

/// What a refused value was plainly meant to be.
pub fn mended(setting: &Setting, text: &str) -> Option<String> {
    if setting.format.as_deref() != Some("taint-value") {
        return words::closest(text, setting.values.iter().map(String::as_str)).map(String::from);
    }
    let (value, effect) = text.split_once(':').unwrap_or(("", text));
    Effect::closest(effect).map(|effect| format!("{value}:{}", effect.for_kubelet())).filter(|mended| mended != text)
}
