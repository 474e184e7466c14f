package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.transaction.PresenceDialect.Seat;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** The record by which a {@link RollCall} asks every process to vouch for its connections. */
record ChangeNotice(String id, Fields fields) {
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    /** What a process can say of one of its connections, by holding a lock on the default node. */
    enum Word {
        /** Nothing that was planned before the change is on its way over it, or ever will be. */
        CLEAR(""),

        /** The process knows of the change, and waits for the answer to an earlier statement. */
        BUSY(""),
        // The others are objections to a reshard.
        CONNECTING("is still connecting to the new nodes"),
        LACKS_NODE("has read its configuration again, which lacks a node of the new one. Add the node there"),
        FIXED_CONFIGURATION(
                "was given its configuration as text or in code, without a node of the new one. Restart it with that node"),
        BAD_CONFIGURATION("cannot read its configuration again. Its log has the error"),
        CANNOT_CONNECT("cannot use a node of the new configuration. Its log has the error"),
        LACKS_RULE("cannot load the class of a new rule. Restart it with that class");

        final String objection;

        Word(String objection) {
            this.objection = objection;
        }
    }

    /** @param awaitsStatements otherwise it is enough that a process knows of the change */
    static ChangeNotice about(Collection<String> tables, boolean awaitsStatements) {
        return new ChangeNotice(
                UUID.randomUUID().toString(),
                Fields.NONE
                        .withAll("table", List.copyOf(tables))
                        .with("statements", awaitsStatements)
                        .with("began", Instant.now().getEpochSecond()));
    }

    /** The call that only those processes answer which keep these options, or cannot write the table. */
    static ChangeNotice about(String table, CacheOptions options) {
        ChangeNotice call = about(List.of(table), false);
        return new ChangeNotice(call.id, options.addTo(call.fields));
    }

    /** The same call, to which those processes object that could not follow the reshard that is under way. */
    ChangeNotice ofReshard() {
        return new ChangeNotice(id, fields.with("reshard", true));
    }

    boolean isOfReshard() {
        return fields.isTrue("reshard");
    }

    List<String> tables() {
        return fields.all("table");
    }

    boolean awaitsStatements() {
        return fields.isTrue("statements");
    }

    /** Far longer ago than its caller would wait. */
    boolean isAbandoned() {
        return Instant.now().getEpochSecond() - Long.parseLong(fields.get("began")) > ABANDONED_AFTER.toSeconds();
    }

    String lock(Word word, Node node, Seat seat) {
        String meaning = Each.join(
                List.of(id, word, node.name(), seat.number(), seat.connection(), seat.origin()), " ", String::valueOf);
        return "shard:" + UUID.nameUUIDFromBytes(meaning.getBytes(StandardCharsets.UTF_8));
    }
}
