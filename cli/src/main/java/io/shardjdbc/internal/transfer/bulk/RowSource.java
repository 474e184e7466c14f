package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.tool.Progress;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that can be read any number of times, in no promised order. */
public interface RowSource {
    int ROWS_PER_ADVANCE = 64;

    /** Takes rows, which it may keep. */
    interface Sink {
        void accept(@Nullable Object[] row) throws SQLException;
    }

    void forEach(Sink each) throws SQLException;

    static RowSource of(List<@Nullable Object[]> rows) {
        return each -> {
            for (@Nullable Object[] row : rows) {
                each.accept(row);
            }
        };
    }

    /** The same rows, counted as they pass. */
    default RowSource countedBy(Progress progress) {
        return each -> {
            long[] rows = {0};
            forEach(row -> {
                each.accept(row);
                if (++rows[0] % ROWS_PER_ADVANCE == 0) {
                    progress.advance(ROWS_PER_ADVANCE);
                }
            });
            progress.advance(rows[0] % ROWS_PER_ADVANCE);
        };
    }
}
