package io.shardjdbc.cli.bulk;

import io.shardjdbc.cli.common.ProgressBar;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Rows that can be read any number of times, in no promised order. */
public interface RowSource {
    /** Takes rows, which it may keep. */
    interface Sink {
        void accept(@Nullable Object[] row) throws SQLException;
    }

    void forEach(Sink each) throws SQLException;

    /** The same rows, counted on a progress bar as they pass. */
    default RowSource shownOn(ProgressBar progress) {
        return each -> forEach(row -> {
            each.accept(row);
            progress.advance(1);
        });
    }
}
