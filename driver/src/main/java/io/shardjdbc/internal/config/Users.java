package io.shardjdbc.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The logins of the logical database, which have nothing to do with those of the nodes.
 *
 * @param accounts by name; with none, anybody may do anything
 * @param everybody the account that every connection gets, without a password
 */
public record Users(Map<String, Account> accounts, @Nullable String everybody) {
    public static final Users NONE = new Users(Map.of(), null);

    private static final String ACCESS_DENIED = "28000";
    private static final int ACCESS_DENIED_CODE = 1045;

    public Users {
        accounts = Map.copyOf(accounts);
    }

    /** One login. */
    public record Account(String password, Privileges privileges) {
        @Override
        public String toString() {
            return privileges.toString();
        }
    }

    /** Returns what the user may do. Fails with {@code 28000} for a wrong name or password. */
    public Privileges login(@Nullable String user, @Nullable String password) throws SQLException {
        if (accounts.isEmpty()) {
            return Privileges.ALL;
        }
        String name = Objects.requireNonNullElse(user, "");
        byte[] given = Objects.requireNonNullElse(password, "").getBytes(UTF_8);
        Account account = accounts.get(everybody != null ? everybody : name);
        if (account == null
                || (everybody == null
                        && !MessageDigest.isEqual(account.password().getBytes(UTF_8), given))) {
            throw Errors.of(
                    "Access denied for user '" + name + "': the configuration has no user of this name and password"
                            + " who may open this database",
                    ACCESS_DENIED,
                    ACCESS_DENIED_CODE);
        }
        return account.privileges();
    }
}
