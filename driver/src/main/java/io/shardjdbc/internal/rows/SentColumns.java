package io.shardjdbc.internal.rows;

import java.lang.reflect.Field;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column as the node sent it, with the flags that JDBC leaves out and that the server owes its clients. */
public final class SentColumns {
    private static final ClassValue<Optional<Field>> DEFINITIONS = new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> metaData) {
            return Stream.of(metaData.getDeclaredFields())
                    .filter(field -> field.getType().getName().equals("[Lorg.mariadb.jdbc.client.ColumnDecoder;"))
                    .filter(Field::trySetAccessible)
                    .findFirst();
        }
    };

    private SentColumns() {}

    /** An object of MariaDB's driver that holds no connection; null from any other driver. */
    public static @Nullable Object of(ResultSetMetaData metaData, int column) throws SQLException {
        if (metaData instanceof Columns copy) {
            return copy.at(column).definition();
        }
        Optional<Field> definitions = DEFINITIONS.get(metaData.getClass());
        try {
            return definitions.isEmpty() ? null : ((Object[]) definitions.get().get(metaData))[column - 1];
        } catch (IllegalAccessException e) {
            throw new SQLException(e);
        }
    }
}
