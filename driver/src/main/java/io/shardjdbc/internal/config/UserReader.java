package io.shardjdbc.internal.config;

import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads {@code users} and {@code login-as}. */
final class UserReader {
    private static final List<String> OPERATIONS = List.of("insert", "update", "select", "delete");

    private UserReader() {}

    static Users read(Section cluster) throws SQLException {
        Map<String, Users.Account> accounts = new HashMap<>();
        for (Map.Entry<String, Setting> entry : cluster.entries("users").entrySet()) {
            accounts.put(entry.getKey(), account(entry.getKey(), entry.getValue()));
        }
        return new Users(accounts, cluster.optional("login-as", s -> s.oneOf("user", accounts.keySet())));
    }

    private static Users.Account account(String name, Setting setting) throws SQLException {
        Section user = setting.section("password", "read-only", "allow", "tables");
        Map<String, Set<Operation>> tables = user.orElse("tables", s -> s.map(UserReader::operations), Map.of());
        Set<Operation> allowed = user.orElse("allow", UserReader::operations, EnumSet.allOf(Operation.class));
        return new Users.Account(
                user.get("password").text(), new Privileges(name, user.flag("read-only"), allowed, tables));
    }

    /** Only {@code read-only} forbids DDL. */
    private static Set<Operation> operations(Setting setting) throws SQLException {
        Set<Operation> operations = EnumSet.of(Operation.DDL);
        for (Setting operation : setting.items()) {
            operations.add(
                    Operation.valueOf(operation.oneOf("privilege", OPERATIONS).toUpperCase(Locale.ROOT)));
        }
        return operations;
    }
}
