package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.offload.OffloadDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.spi.ValueKey;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects the references in some rows, then replaces them all with their values in one round trip. */
final class ValueLoader {
    static final String DATA_CORRUPTED = "XX001";

    /** A page is full at this many rows, or when it is expected to reach this size. */
    private static final int PAGE_ROWS = 256;

    private static final long PAGE_BYTES = 8 << 20;

    @SuppressWarnings("ArrayRecordComponent") // The very row is filled in.
    private record Unloaded(@Nullable Object[] row, OffloadedColumn at, ValueKey key) {}

    private final DurableValues durable;
    private final OffloadDialect dialect;
    private final @Nullable Session session;
    private final List<OffloadedColumn> columns;
    private final boolean inTransit;
    private final List<Unloaded> gaps = new ArrayList<>();
    private int rows;
    private long bytes;

    /**
     * @param session null for rows that are all committed
     * @param inTransit whether the rows' values are in the staging dialect's form, rather than cells
     */
    ValueLoader(
            DurableValues durable,
            OffloadDialect dialect,
            @Nullable Session session,
            List<OffloadedColumn> columns,
            boolean inTransit) {
        this.durable = durable;
        this.dialect = dialect;
        this.session = session;
        this.columns = columns;
        this.inTransit = inTransit;
    }

    void add(@Nullable Object[] row) throws SQLException {
        rows++;
        for (OffloadedColumn at : columns) {
            Object value = row[at.index()];
            ColumnType type = at.column().type();
            byte[] content = inTransit && value != null && type.kind() == ColumnType.Kind.BINARY
                    ? dialect.content(type, value)
                    : Cells.shortContent(value);
            String id = durable.references.idIn(content, type);
            if (id != null) {
                gaps.add(new Unloaded(row, at, durable.key(at.table().name(), id)));
                bytes += ValueReferences.sizeOf(id);
            }
        }
    }

    boolean isFull() {
        return rows >= PAGE_ROWS || bytes >= PAGE_BYTES;
    }

    void load() throws SQLException {
        NewValues own = session == null ? null : session.observer(NewValues.class);
        List<Unloaded> remote = new ArrayList<>();
        for (Unloaded gap : gaps) {
            byte[] content = own == null ? null : own.find(gap.key());
            if (content == null) {
                remote.add(gap);
            } else {
                fill(gap, content);
            }
        }
        gaps.clear();
        rows = 0;
        bytes = 0;
        if (!remote.isEmpty()) {
            List<byte @Nullable []> contents = fetch(remote);
            for (int i = 0; i < remote.size(); i++) {
                fill(remote.get(i), contents.get(i));
            }
        }
    }

    private List<byte @Nullable []> fetch(List<Unloaded> remote) throws SQLException {
        try {
            return durable.store.get(remote.stream().map(Unloaded::key).toList());
        } catch (IOException e) {
            throw StoreFailure.of("Cannot read the offloaded column " + name(remote.get(0)) + " from Redis", e);
        }
    }

    private void fill(Unloaded gap, byte @Nullable [] content) throws SQLException {
        if (content == null) {
            throw Errors.of(
                    ("Redis lacks the value %s of the offloaded column %s. Check that the configuration names the right"
                                    + " server and database; otherwise restore Redis, or assign the column again.")
                            .formatted(gap.key().id(), name(gap)),
                    DATA_CORRUPTED,
                    0);
        }
        int index = gap.at().index();
        gap.row()[index] = inTransit
                ? dialect.toTransit(gap.at().column().type(), content)
                : Cells.withContent(Objects.requireNonNull(gap.row()[index]), content);
    }

    private static String name(Unloaded gap) {
        return gap.at().table().name() + "." + gap.at().column().name();
    }
}
