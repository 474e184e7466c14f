package io.shardjdbc.it.packaging;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** An application that needs the driver's YAML reader, pools, parser and plan cache. */
public final class Application {
    private Application() {}

    /** Takes the URL, then the name of a class from a library of its own. */
    public static void main(String[] arguments) throws SQLException, ClassNotFoundException {
        Class.forName(arguments[1]);
        try (Connection connection = DriverManager.getConnection(arguments[0]);
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
            statement.execute("INSERT INTO t VALUES (1, 10), (2, 20), (3, 30)");
            try (ResultSet sum = statement.executeQuery("SELECT SUM(v) FROM t WHERE id IN (1, 2)")) {
                sum.next();
                System.out.println("sum " + sum.getInt(1));
            }
        }
    }
}
