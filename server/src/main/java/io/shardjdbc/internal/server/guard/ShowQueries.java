package io.shardjdbc.internal.server.guard;

import static java.util.stream.Collectors.joining;

import io.shardjdbc.internal.config.Operation;
import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.metadata.ShowListing;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.config.ServedUser;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the SHOW statements that would list more than a user's schemas into queries on {@code information_schema}. */
public final class ShowQueries {
    private static final String ROUTINES = """
            SELECT ROUTINE_SCHEMA AS Db, ROUTINE_NAME AS Name, ROUTINE_TYPE AS Type, `DEFINER` AS `Definer`,
            LAST_ALTERED AS Modified, CREATED AS Created, SECURITY_TYPE AS Security_type, ROUTINE_COMMENT AS `Comment`,
            CHARACTER_SET_CLIENT AS character_set_client, COLLATION_CONNECTION AS collation_connection,
            DATABASE_COLLATION AS `Database Collation` FROM information_schema.ROUTINES WHERE ROUTINE_TYPE = '%s'""";

    private static final String CREATE_DATABASE = """
            SELECT SCHEMA_NAME AS `Database`, CONCAT(%s, ' /*!40100 DEFAULT CHARACTER SET ', DEFAULT_CHARACTER_SET_NAME,
            ' COLLATE ', DEFAULT_COLLATION_NAME, ' */') AS `Create Database` FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = %s""";

    private final Tokens tokens;
    private final TokenCursor in;
    private final ServedUser user;

    private ShowQueries(Tokens tokens, ServedUser user) {
        this.tokens = tokens;
        this.in = new TokenCursor(tokens, 1);
        this.user = user;
    }

    /** Any other statement comes back as it is. */
    public static Tokens rewrite(Tokens tokens, ServedUser user, SqlSupplier<ServedSchema> current)
            throws SQLException {
        String query = tokens.is(0, "SHOW") ? new ShowQueries(tokens, user).query(current) : null;
        return query == null ? tokens : Tokens.of(query, tokens.syntax());
    }

    private @Nullable String query(SqlSupplier<ServedSchema> current) throws SQLException {
        boolean full = in.take("FULL");
        if (in.takeAny("DATABASES", "SCHEMAS")) {
            String label = tokens.syntax().quote("Database" + pattern());
            return filtered("SELECT SCHEMA_NAME AS " + label + " FROM information_schema.SCHEMATA", label);
        } else if (in.take("PROCEDURE", "STATUS") || in.take("FUNCTION", "STATUS") || in.take("PACKAGE", "STATUS")) {
            return filtered(ROUTINES.formatted(Words.at(tokens, in.at() - 2)), "Name");
        } else if (in.take("PACKAGE", "BODY", "STATUS")) {
            return filtered(ROUTINES.formatted("PACKAGE BODY"), "Name");
        } else if (in.take("CREATE", "DATABASE") || in.take("CREATE", "SCHEMA")) {
            String guard = in.take("IF", "NOT", "EXISTS") ? "/*!32312 IF NOT EXISTS*/ " : "";
            String name = user.schema(lastName()).name();
            return CREATE_DATABASE.formatted(
                    text("CREATE DATABASE " + guard + tokens.syntax().quote(name)), text(name));
        } else if (in.take("GRANTS")) {
            return in.isDone() || in.take("FOR", "CURRENT_USER") ? grants() : null;
        }
        boolean status = in.take("TABLE", "STATUS");
        boolean triggers = !status && in.take("TRIGGERS");
        if (!status && !triggers && !in.take("TABLES")) {
            return null;
        }
        boolean named = tokens.isName(in.at() + 1) && in.takeAny("FROM", "IN");
        String database = (named ? user.schema(tokens.name(in.next())) : current.get()).name();
        ShowListing listing = status
                ? ShowListing.status(tokens.syntax())
                : triggers ? ShowListing.triggers() : ShowListing.tables(database + pattern(), full);
        boolean like = in.sees("LIKE");
        String filter = filter();
        return listing.query(database, like ? filter : "", like ? "" : filter, tokens.syntax());
    }

    private String lastName() throws SQLException {
        if (!in.seesName() || in.rest().size() != 1) {
            throw CanonicalText.syntaxError("expected the name of a database");
        }
        return tokens.name(in.at());
    }

    /** What MySQL adds to the label. */
    private String pattern() {
        return in.sees("LIKE") && tokens.isPlainString(in.at() + 1)
                ? " (" + tokens.string(in.at() + 1).replace("\\", "") + ")"
                : "";
    }

    private String filter() throws SQLException {
        if (!in.isDone() && !(in.takeAny("LIKE", "WHERE") && !in.isDone())) {
            throw CanonicalText.syntaxError("expected LIKE or WHERE, with what to look for");
        }
        return tokens.text(in.rest());
    }

    private String filtered(String query, String name) throws SQLException {
        String condition = in.isDone() ? "" : in.sees("LIKE") ? " WHERE " + name + " LIKE " : " WHERE ";
        return "SELECT shown.* FROM (" + query + ") AS shown" + condition + filter() + " ORDER BY " + name;
    }

    private String grants() {
        String grantee = " TO " + tokens.syntax().quote(user.name()) + "@`%`";
        List<String> grants = new ArrayList<>(List.of("GRANT USAGE ON *.*"));
        for (ServedSchema schema : user.schemas()) {
            Privileges privileges = user.privilegesIn(schema);
            String on = " ON " + tokens.syntax().quote(schema.name()) + ".";
            grants.add("GRANT " + rights(privileges, "") + on + "*");
            privileges
                    .tables()
                    .keySet()
                    .forEach(table -> grants.add("GRANT " + rights(privileges, table) + on
                            + tokens.syntax().quote(table)));
        }
        String label = " AS " + tokens.syntax().quote("Grants for " + user.name() + "@%");
        return grants.stream()
                .map(grant -> "SELECT " + text(grant + grantee) + label)
                .collect(joining(" UNION ALL "));
    }

    private static String rights(Privileges privileges, String table) {
        List<String> rights = Stream.of(Operation.SELECT, Operation.INSERT, Operation.UPDATE, Operation.DELETE)
                .filter(operation -> privileges.allows(operation, table))
                .map(Operation::name)
                .toList();
        return rights.size() == 4 ? "ALL PRIVILEGES" : rights.isEmpty() ? "USAGE" : String.join(", ", rights);
    }

    private String text(String value) {
        return Literals.string(value, tokens.syntax());
    }
}
