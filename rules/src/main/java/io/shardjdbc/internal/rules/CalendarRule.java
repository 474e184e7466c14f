package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import java.time.LocalDate;
import java.time.ZoneId;

/** A rule whose shards are consecutive runs of days. Every open-ended rule is one. */
public interface CalendarRule extends Rule {
    /** The zone in which an instant has its date. */
    ZoneId zone();

    /** Returns the first day of a shard; under a rule that wraps around, of its first turn. */
    LocalDate firstDay(int shard);

    /** Returns the last day of a shard; under a rule that wraps around, of its first turn. */
    default LocalDate lastDay(int shard) {
        return firstDay(shard + 1).minusDays(1);
    }
}
