package io.shardjdbc.internal.cli.sql;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the rows of one result in one format. */
interface RowPrinter {
    void row(List<@Nullable String> values) throws IOException;

    void finish() throws IOException;
}
