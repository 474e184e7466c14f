package io.shardjdbc.benchmark.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** A measured value, with the quartiles on either side of it. */
public record Figure(String label, double median, double low, double high, String unit) {
    public static final String RATIO = "x";

    public static Figure single(String label, double value, String unit) {
        return new Figure(label, value, value, value, unit);
    }

    public static Figure of(String label, double[] samples, String unit) {
        double[] sorted = samples.clone();
        Arrays.sort(sorted);
        return new Figure(label, quantile(sorted, 0.5), quantile(sorted, 0.25), quantile(sorted, 0.75), unit);
    }

    public Figure dividedBy(int count) {
        return new Figure(label, median / count, low / count, high / count, unit);
    }

    public boolean isRatio() {
        return unit.equals(RATIO);
    }

    /** Such as {@code 1.04x}. */
    public String value() {
        return digits(median) + (isRatio() ? "" : " ") + unit;
    }

    @Override
    public String toString() {
        return label + " " + value() + (low == high ? "" : " (" + digits(low) + "-" + digits(high) + ")");
    }

    private static double quantile(double[] sorted, double fraction) {
        double position = fraction * (sorted.length - 1);
        int below = (int) position;
        return sorted[below] + (position - below) * (sorted[(int) Math.ceil(position)] - sorted[below]);
    }

    private static String digits(double value) {
        return BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
    }
}
