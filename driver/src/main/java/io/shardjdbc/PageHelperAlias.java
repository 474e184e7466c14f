package io.shardjdbc;

/**
 * Tells PageHelper how to page a {@code jdbc:shard:} URL. It reads the URL off the pool, and has no service that it would
 * look for before that, so the driver has to go to it.
 */
final class PageHelperAlias {
    private static final String PACKAGE = "com.github.pagehelper.";

    private PageHelperAlias() {}

    static void register() {
        try {
            // This dialect writes LIMIT ? OFFSET ?, which every kind of node takes.
            Class<?> dialect = Class.forName(PACKAGE + "dialect.helper.PostgreSqlDialect");
            Class.forName(PACKAGE + "page.PageAutoDialect")
                    .getMethod("registerDialectAlias", String.class, Class.class)
                    .invoke(null, "shard", dialect);
        } catch (ReflectiveOperationException | LinkageError ignored) {
            // The application has no PageHelper.
        }
    }
}
