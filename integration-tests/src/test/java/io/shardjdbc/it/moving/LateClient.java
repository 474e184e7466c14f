package io.shardjdbc.it.moving;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A process to be frozen. It runs each line of its input, and prints what came of it. */
public final class LateClient {
    private LateClient() {}

    public static void main(String[] arguments) throws IOException, SQLException {
        try (Connection connection = DriverManager.getConnection(arguments[0]);
                BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String sql = input.readLine(); sql != null; sql = input.readLine()) {
                System.out.println("answer " + FencesTest.outcome(connection, sql));
            }
        }
    }
}
