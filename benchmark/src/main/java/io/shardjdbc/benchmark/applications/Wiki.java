package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.applications.Terminal.Found;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Sharding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * A wiki in which a few pages and a few authors are very busy. Of 100 requests 90 read a page, 8 edit one, and 2 change
 * a watch list. Each is a transaction. An edit inserts rows that refer to its page and its author, and then updates
 * those two, which on MySQL can deadlock even in one database.
 */
final class Wiki implements Application {
    private static final String PROSE = "Some words of an article. ".repeat(40);

    private final int pages;
    private final int accounts;
    private final String watch;
    private final LongAdder edits = new LongAdder();

    Wiki(Bench bench) {
        pages = bench.scaled(5_000);
        accounts = bench.scaled(5_000);
        String row = "INTO watches (account_id, page_id, unseen) VALUES (?, ?, 0)";
        watch = bench.engine().isMySqlFamily() ? "INSERT IGNORE " + row : "INSERT " + row + " ON CONFLICT DO NOTHING";
    }

    @Override
    public Sharding sharding() {
        return new Sharding(
                SHARDS,
                Map.of(
                        "accounts", "id",
                        "pages", "id",
                        "texts", "id",
                        "revisions", "page_id",
                        "changes", "id",
                        "watches", "account_id"),
                List.of("pages,revisions"),
                List.of(),
                List.of("accounts", "pages", "texts", "revisions", "changes"));
    }

    /** Each page has one revision to begin with, and each account watches one page. */
    @Override
    public void install(Installer installer) throws SQLException {
        installer.define(
                "CREATE TABLE accounts (id GENERATED_ID, name VARCHAR(40) NOT NULL UNIQUE, edits INT NOT NULL)",
                "CREATE TABLE pages (id GENERATED_ID, title VARCHAR(80) NOT NULL UNIQUE, latest BIGINT NOT NULL,"
                        + " edits INT NOT NULL)",
                "CREATE TABLE texts (id GENERATED_ID, body TEXT NOT NULL)",
                "CREATE TABLE revisions (id GENERATED_ID, page_id BIGINT NOT NULL, text_id BIGINT NOT NULL,"
                        + " author_id BIGINT NOT NULL, FOREIGN KEY (page_id) REFERENCES pages (id))",
                "CREATE TABLE changes (id GENERATED_ID, page_id BIGINT NOT NULL, author_id BIGINT NOT NULL,"
                        + " summary VARCHAR(80) NOT NULL)",
                "CREATE TABLE watches (account_id BIGINT, page_id BIGINT, unseen INT NOT NULL,"
                        + " PRIMARY KEY (account_id, page_id), FOREIGN KEY (account_id) REFERENCES accounts (id))",
                "CREATE INDEX watches_by_page ON watches (page_id)");
        installer.loadNumbered("accounts", accounts, id -> List.of(id, "author " + id, 0));
        installer.loadNumbered("pages", pages, id -> List.of(id, title(id), id, 0));
        // As after real edits, a text is on its page's node only by chance.
        List<Integer> pageOfText =
                new ArrayList<>(IntStream.rangeClosed(1, pages).boxed().toList());
        Collections.shuffle(pageOfText, new Random(1));
        installer.loadNumbered("texts", pages, id -> List.of(id, body(pageOfText.get(id - 1))));
        installer.loadNumbered(
                "revisions",
                pages,
                id -> List.of(pageOfText.get(id - 1), pageOfText.get(id - 1), id, Jdbc.key(id, accounts)));
        installer.load("watches", accounts, id -> List.of(id, Jdbc.key(id, pages), 0));
        installer.referAcrossNodes("revisions", "text_id", "texts (id)");
        installer.referAcrossNodes("revisions", "author_id", "accounts (id)");
        installer.referAcrossNodes("changes", "page_id", "pages (id)");
        installer.referAcrossNodes("changes", "author_id", "accounts (id)");
        installer.referAcrossNodes("watches", "page_id", "pages (id)");
    }

    @Override
    public void operate(Terminal terminal) throws SQLException {
        long page = terminal.popular(pages);
        long account = terminal.popular(accounts);
        int kind = terminal.between(1, 100);
        boolean isEdit = kind <= 8;
        terminal.transact(() -> {
            if (isEdit) {
                edit(terminal, page, account);
            } else if (kind == 9) {
                terminal.write(watch, account, page);
            } else if (kind == 10) {
                terminal.write("DELETE FROM watches WHERE account_id = ? AND page_id = ?", account, page);
            } else {
                read(terminal, page);
            }
            return true;
        });
        edits.add(isEdit ? 1 : 0);
    }

    private static void read(Terminal terminal, long page) throws SQLException {
        long id = terminal.row("SELECT id, edits FROM pages WHERE title = ?", title(page))
                .number(0);
        Found revision = terminal.row(
                "SELECT r.text_id, r.author_id FROM pages p JOIN revisions r ON r.page_id = p.id AND r.id = p.latest"
                        + " WHERE p.id = ?",
                id);
        Found text = terminal.row("SELECT body FROM texts WHERE id = ?", revision.number(0));
        Terminal.require(text.text(0).equals(body(page)), "a title leads to its page's text");
    }

    private static void edit(Terminal terminal, long page, long author) throws SQLException {
        read(terminal, page);
        long text = terminal.insert("INSERT INTO texts (body) VALUES (?)", body(page));
        long revision = terminal.insert(
                "INSERT INTO revisions (page_id, text_id, author_id) VALUES (?, ?, ?)", page, text, author);
        terminal.writeOne("UPDATE pages SET latest = ?, edits = edits + 1 WHERE id = ?", revision, page);
        terminal.insert("INSERT INTO changes (page_id, author_id, summary) VALUES (?, ?, ?)", page, author, "an edit");
        for (Found watcher : terminal.rows(
                "SELECT account_id FROM watches WHERE page_id = ? AND unseen = 0 ORDER BY account_id", page)) {
            terminal.write(
                    "UPDATE watches SET unseen = 1 WHERE account_id = ? AND page_id = ?", watcher.number(0), page);
        }
        terminal.writeOne("UPDATE accounts SET edits = edits + 1 WHERE id = ?", author);
    }

    @Override
    public List<Invariant> invariants() {
        long made = edits.sum();
        return List.of(
                new Invariant("SELECT SUM(edits) FROM pages", made),
                new Invariant("SELECT SUM(edits) FROM accounts", made),
                new Invariant("SELECT COUNT(*) FROM changes", made),
                new Invariant("SELECT COUNT(*) FROM texts", pages + made),
                new Invariant("SELECT COUNT(DISTINCT text_id) FROM revisions", pages + made),
                Invariant.none("revisions r LEFT JOIN texts t ON t.id = r.text_id WHERE t.id IS NULL"),
                Invariant.none(
                        "pages p LEFT JOIN revisions r ON r.page_id = p.id AND r.id = p.latest WHERE r.id IS NULL"));
    }

    private static String title(long page) {
        return "Page " + page;
    }

    private static String body(long page) {
        return title(page) + ". " + PROSE;
    }
}
