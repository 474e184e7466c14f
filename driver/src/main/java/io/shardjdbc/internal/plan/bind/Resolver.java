package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.PostgresLabels;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the column that a name means, by SQL's rules of scope. It answers null unless it is sure. */
final class Resolver {
    /** More than any database allows. Each level of stars over a self-join doubles the number. */
    private static final int MOST_COLUMNS = 20_000;

    private enum Certainty {
        ABSENT,
        /** A source whose columns we do not all know may have it. */
        POSSIBLE,
        FOUND,
        AMBIGUOUS
    }

    private record Search(Certainty certainty, @Nullable Ref ref) {
        static Search of(Certainty certainty) {
            return new Search(certainty, null);
        }
    }

    private final Tokens tokens;
    private final Syntax syntax;
    private final Binder binder;
    private final Map<Source, OutputsByName> derivedColumns = new HashMap<>();
    private final Map<Block, Set<String>> aliases = new HashMap<>();
    private final Map<Block, Optional<List<Output>>> outputs = new HashMap<>();

    Resolver(Tokens tokens, Binder binder) {
        this.tokens = tokens;
        this.syntax = tokens.syntax();
        this.binder = binder;
    }

    Block block(Select select) {
        return Objects.requireNonNull(binder.bySelect.get(select));
    }

    @Nullable
    Ref resolve(Span path) {
        if (!tokens.isName(path.last())) {
            return null;
        }
        String name = tokens.name(path.last());
        if (path.size() > 1) {
            Source source = qualifier(path);
            return source == null ? null : column(source, name).ref();
        }
        return search(path.from()).ref();
    }

    /** Whether the word could be a column's or an alias, although we cannot say which. */
    boolean mayName(int token) {
        return search(token).certainty() != Certainty.ABSENT;
    }

    private Search search(int token) {
        String name = tokens.name(token);
        for (Scope scope = binder.scopes[token]; scope != null; scope = scope.outer()) {
            Block block = scope.block();
            Search search = block == null || scope.visible() == null
                    ? Search.of(Certainty.ABSENT)
                    : search(block, scope.visible(), name);
            if (search.certainty() != Certainty.ABSENT) {
                return search;
            }
            // A block's own alias hides the columns of those around it.
            if (block != null
                    && token >= block.select.body().from()
                    && aliases(block).contains(name)) {
                return Search.of(Certainty.POSSIBLE);
            }
        }
        return Search.of(Certainty.ABSENT);
    }

    private Set<String> aliases(Block block) {
        return aliases.computeIfAbsent(
                block,
                key -> block.select.items().stream()
                        .map(Select.Item::alias)
                        .filter(Objects::nonNull)
                        .collect(Collectors.toCollection(() -> new TreeSet<>(OutputsByName.order(syntax)))));
    }

    /** The source that the dotted name's last part belongs to. */
    @Nullable
    Source qualifier(Span path) {
        String name = tokens.name(path.last() - 2);
        for (Scope scope = binder.scopes[path.from()]; scope != null; scope = scope.outer()) {
            if (scope.block() != null && scope.visible() != null) {
                List<Source> named = scope.block().under(scope.visible()).stream()
                        .filter(source -> syntax.sameTable(source.name, name))
                        .toList();
                if (!named.isEmpty()) {
                    return named.size() == 1 ? named.get(0) : null;
                }
            }
        }
        return null;
    }

    /** The column of this name that one side of a join offers. */
    @Nullable
    Ref offered(Block block, From side, String name) {
        return search(block, side, name).ref();
    }

    private Search search(Block block, From item, String name) {
        if (!(item instanceof From.Join join)) {
            return column(block.source(item), name);
        }
        Search left = search(block, join.left(), name);
        Search right = search(block, join.right(), name);
        if (left.certainty() == Certainty.ABSENT || right.certainty() == Certainty.ABSENT) {
            return left.certainty() == Certainty.ABSENT ? right : left;
        }
        if (join.natural() || join.using().stream().anyMatch(each -> syntax.sameColumn(each, name))) {
            return switch (join.type()) {
                case INNER, LEFT -> left.certainty() == Certainty.FOUND ? left : Search.of(Certainty.AMBIGUOUS);
                case RIGHT -> right.certainty() == Certainty.FOUND ? right : Search.of(Certainty.AMBIGUOUS);
                case FULL -> Search.of(Certainty.AMBIGUOUS);
            };
        }
        // If an unknown source has the name too, the database reports the ambiguity.
        if (left.certainty() == Certainty.POSSIBLE || right.certainty() == Certainty.POSSIBLE) {
            return left.certainty() == Certainty.POSSIBLE ? right : left;
        }
        return Search.of(Certainty.AMBIGUOUS);
    }

    private Search column(Source source, String name) {
        if (source.table != null) {
            Column column = source.table.column(name);
            return column == null ? Search.of(Certainty.ABSENT) : new Search(Certainty.FOUND, source.ref(column));
        }
        OutputsByName columns = labels(source);
        List<Output> named = columns == null ? List.of() : columns.named(name);
        if (named.size() == 1) {
            return new Search(
                    Certainty.FOUND,
                    new Ref(source, Objects.requireNonNull(named.get(0).name())));
        }
        return Search.of(
                !named.isEmpty()
                        ? Certainty.AMBIGUOUS
                        : columns == null || columns.hasUnnamed() ? Certainty.POSSIBLE : Certainty.ABSENT);
    }

    @Nullable
    OutputsByName labels(Source derived) {
        OutputsByName known = derivedColumns.get(derived);
        List<Output> columns = known == null ? columns(derived) : null;
        if (columns != null) {
            known = new OutputsByName(columns, syntax);
            derivedColumns.put(derived, known);
        }
        return known;
    }

    /** A derived source's columns, each with the inner column that it passes on if its query is a single block. */
    @Nullable
    List<Output> columns(Source source) {
        Query query = source.query;
        Select first = query == null ? null : query.first();
        List<Output> inner = first == null ? null : outputs(block(first));
        if (query == null || inner == null) {
            return null;
        }
        List<Output> columns = new ArrayList<>();
        for (int i = 0; i < inner.size(); i++) {
            String name = i < source.renamed.size()
                    ? source.renamed.get(i)
                    : inner.get(i).name();
            columns.add(new Output(
                    name, null, query.lone() == null ? null : inner.get(i).ref()));
        }
        return columns;
    }

    /** Null if a star stands for columns that we cannot list. */
    @Nullable
    List<Output> outputs(Block block) {
        // The placeholder ends the recursion of a common table expression that reads itself.
        if (outputs.putIfAbsent(block, Optional.empty()) == null) {
            outputs.put(block, Optional.ofNullable(listOutputs(block)));
        }
        return outputs.getOrDefault(block, Optional.empty()).orElse(null);
    }

    private @Nullable List<Output> listOutputs(Block block) {
        List<Output> listed = new ArrayList<>();
        for (Select.Item item : block.select.items()) {
            Span expression = item.expression();
            if (!Expressions.isStar(tokens, expression)) {
                listed.add(output(item));
                continue;
            }
            boolean qualified = expression.size() > 1;
            Source only = qualified && tokens.isName(expression.last() - 2) ? qualifier(expression) : null;
            if (qualified ? only == null : block.mergesColumns()) {
                return null;
            }
            for (Source source : only == null ? block.sources : List.of(only)) {
                if (!expandStar(source, listed) || listed.size() > MOST_COLUMNS) {
                    return null;
                }
            }
        }
        return listed;
    }

    Output output(Select.Item item) {
        Span path = Expressions.asReference(tokens, item.expression());
        String name = item.alias() != null || path == null ? item.alias() : tokens.name(path.last());
        if (name == null && syntax.has(Feature.LABELS_BY_FUNCTION)) {
            name = PostgresLabels.of(tokens, item.expression());
        }
        return new Output(name, item.expression(), path == null ? null : resolve(path));
    }

    private boolean expandStar(Source source, List<Output> listed) {
        if (source.table != null) {
            source.table.columns().stream()
                    .filter(column -> !column.invisible())
                    .forEach(column -> listed.add(new Output(column.name(), null, source.ref(column))));
            return true;
        }
        List<Output> columns = columns(source);
        if (columns == null) {
            return false;
        }
        for (Output column : columns) {
            if (column.name() == null) {
                return false;
            }
            listed.add(new Output(column.name(), null, new Ref(source, column.name())));
        }
        return true;
    }
}
