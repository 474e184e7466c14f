package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What planning may ask about the database. */
public interface Schema {
    /** Null for a name that the logical database does not have, such as a temporary table's or another schema's. */
    @Nullable
    Table table(List<String> qualifier, String name) throws SQLException;

    FunctionKind function(String name) throws SQLException;
}
