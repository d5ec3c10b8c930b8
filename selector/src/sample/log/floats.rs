//! The values that a printed floating-point constant may have.

/// The values that print as `text`, the likeliest first. A `float` or `double` is rounded to seven
/// digits, so the plainest value that fits is given, and then the two furthest from it.
pub(super) fn rounded(text: &str, is_single: bool) -> Option<Vec<f64>> {
    let printed: f64 = text.to_lowercase().parse().ok()?;
    if printed.is_nan() {
        // Its sign and payload are not printed.
        return Some(vec![printed, f64::from_bits(u64::MAX)]);
    }
    if printed == 0.0 || !printed.is_finite() {
        return Some(vec![printed]);
    }
    let value = |bits: u64| match is_single {
        true => f64::from(f32::from_bits(bits as u32)),
        false => f64::from_bits(bits),
    };
    let bits = |value: f64| match is_single {
        true => u64::from((value as f32).to_bits()),
        false => value.to_bits(),
    };
    let magnitude = printed.abs();
    let shown = format!("{magnitude:.6e}");
    let fits = |bits: u64| format!("{:.6e}", value(bits)) == shown;
    // Positive numbers are in the order of their bits.
    let furthest = |mut outside: u64| {
        let mut inside = bits(magnitude);
        while inside.abs_diff(outside) > 1 {
            let middle = inside.midpoint(outside);
            *if fits(middle) { &mut inside } else { &mut outside } = middle;
        }
        inside
    };
    let (least, greatest) = (furthest(0), furthest(bits(f64::INFINITY)));
    let mut cut = (0..64).rev().map(|count| greatest >> count << count);
    let plainest = cut.find(|&bits| bits >= least)?;
    // A number of a few digits is most likely the one that was written.
    let likeliest = if shown.contains("00e") { bits(magnitude) } else { plainest };
    let all: indexmap::IndexSet<u64> = [likeliest, plainest, least, greatest].into();
    Some(all.into_iter().map(|bits| value(bits).copysign(printed)).collect())
}

/// The number with these bits, in a format other than `float` and `double`.
pub(super) fn of_bits(bits: u128, ty: &str) -> f64 {
    let (exponent_bits, fraction_bits) = match ty {
        "f16" => (5, 10),
        "bf16" => (8, 7),
        "f80" => (15, 64),
        "ppcf128" => return f64::from_bits(bits as u64),
        _ => (15, 112),
    };
    let greatest = (1 << exponent_bits) - 1;
    let exponent = (bits >> fraction_bits) as i32 & greatest;
    let mut fraction = (bits & ((1 << fraction_bits) - 1)) as f64 / 2f64.powi(fraction_bits);
    if ty == "f80" {
        // Its leading bit is stored.
        fraction = (fraction * 2.0).fract();
    }
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(1 - greatest / 2),
        _ if exponent == greatest && fraction == 0.0 => f64::INFINITY,
        _ if exponent == greatest => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - greatest / 2),
    };
    if bits >> (exponent_bits + fraction_bits) & 1 == 1 { -magnitude } else { magnitude }
}
