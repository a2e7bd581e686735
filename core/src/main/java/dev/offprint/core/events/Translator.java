package dev.offprint.core.events;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.article.Selection;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.schema.Evolution;
import dev.offprint.core.snapshot.ValueLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns stored commands into the events of a subscription's articles, and follows their schemas. For one thread. */
public final class Translator {
    /** An article, with its count of events in the transaction under way. */
    private final class Channel implements Supplier<Event.Stamp> {
        Lineup.Member member;
        long counted = -1;
        long lostIn = -1;
        long order;

        Channel(Lineup.Member member) {
            this.member = member;
        }

        @Override
        public Event.Stamp get() {
            if (counted != transactions) {
                counted = transactions;
                order = carried.getOrDefault(member.cut().arrival().toString(), 0L);
            }
            return new Event.Stamp(source, ++total, ++order, false);
        }
    }

    /** Whom the events are for, which decides what follows when an article can't go on as it was. */
    private enum Audience {
        /** They know rows by their keys, and get a new snapshot. */
        CONSUMERS,
        TRACKING,
        /** Someone who only looks, and so misses nothing. */
        VIEWER
    }

    private record Binding(Channel channel, @Nullable RowEvents rows, String mismatch) {}

    private final Deliver.Before before;
    private final Ddl ddl;
    private final Audience audience;
    private final ValueLimit limit;
    private final Consumer<Event> events;
    private final List<Channel> channels;
    private final Map<Name, List<Channel>> byTable;
    private final Map<Layout, List<Binding>> bindings = new HashMap<>();
    private Set<Name> replaced = Set.of();
    private Event.Source source = new Event.Source(0, 0, false, List.of());
    private Map<String, Long> carried = Map.of();
    private long transactions;
    private long total;
    private boolean changed;

    Translator(Subscription subscription, Deliver.Before before, List<Lineup.Member> members, Consumer<Event> events) {
        this(
                subscription,
                subscription.deliver() instanceof Deliver.Tracking ? Audience.TRACKING : Audience.CONSUMERS,
                before,
                members,
                events);
    }

    private Translator(
            Subscription subscription,
            Audience audience,
            Deliver.Before before,
            List<Lineup.Member> members,
            Consumer<Event> events) {
        this.before = before;
        this.ddl = rules(subscription);
        this.audience = audience;
        this.limit = new ValueLimit(subscription.snapshot().maxValueBytes());
        this.events = events;
        channels = members.stream().map(Channel::new).toList();
        byTable = channels.stream()
                .collect(groupingBy(channel -> channel.member.cut().source().name()));
    }

    /** For someone who only looks. The cuts may be of another time than the commands, so rows are taken as the log describes them. */
    public static Translator forViewing(
            Subscription subscription, Deliver.Before before, List<Cut> cuts, Consumer<Event> events) {
        Translator translator = new Translator(
                subscription,
                Audience.VIEWER,
                before,
                cuts.stream()
                        .map(cut -> new Lineup.Member(cut, 0, Lineup.State.FLOWING))
                        .toList(),
                events);
        translator.replaced = cuts.stream().map(Cut::arrival).collect(toSet());
        return translator;
    }

    /** There is no table to alter, so only what is ignored matters. */
    static Ddl rules(Subscription subscription) {
        return new Ddl(
                Ddl.Mode.AUTOMATIC,
                subscription.ddl().add(),
                Ddl.Action.PERFORM,
                subscription.ddl().modify());
    }

    /** These articles are about to start again, so what they can't follow closes them instead of stopping all. */
    void replacing(Set<Name> arrivals) {
        replaced = arrivals;
    }

    /** Whether {@link #members} are no longer those that it started with. */
    boolean hasChanged() {
        return changed;
    }

    List<Lineup.Member> members() {
        return channels.stream().map(channel -> channel.member).toList();
    }

    /** The orders are those of a part that was delivered before. */
    public void begin(Transaction transaction, Map<String, Long> orders) {
        source = new Event.Source(
                transaction.place(),
                transaction.complete() ? transaction.committedMicros() : transaction.storedMicros(),
                false,
                transaction.route().isEmpty()
                        ? List.of()
                        : transaction.route().stream()
                                .filter(step -> step.startsWith(Sink.MARK))
                                .toList());
        transactions++;
        carried = orders;
        total = orders.isEmpty()
                ? 0
                : orders.values().stream().mapToLong(Long::longValue).sum();
    }

    Map<String, Long> orders() {
        Map<String, Long> orders = new TreeMap<>(carried);
        channels.stream()
                .filter(channel -> channel.counted == transactions)
                .forEach(channel -> orders.put(channel.member.cut().arrival().toString(), channel.order));
        return orders;
    }

    /** The articles that a command may reach. */
    List<Cut> reached(Change change) {
        return channels(change).stream().map(channel -> channel.member.cut()).toList();
    }

    /** Tells the consumers of each article that they lack a command, unless they have been told. */
    void omit(Change change, String cause, Set<Name> told) {
        channels(change).stream()
                .filter(channel -> told.add(channel.member.cut().arrival()))
                .forEach(channel -> events.accept(new Event.Unnamed(channel.member.cut(), cause, channel.get())));
    }

    public void translate(Change change) {
        if (change instanceof Change.OfRow row) {
            for (Binding binding : bindings.computeIfAbsent(row.layout(), this::bind)) {
                RowEvents rows = binding.rows();
                if (isOpen(binding.channel()) && rows != null && rows.takes(row)) {
                    translate(row, rows, binding.channel());
                } else if (isOpen(binding.channel())) {
                    lose(binding.channel(), binding.mismatch());
                }
            }
            return;
        }
        for (Channel channel : channels(change)) {
            try {
                translate(change, channel);
            } catch (Unfollowable e) {
                close(channel, e.failure);
            }
        }
    }

    private void translate(Change.OfRow row, RowEvents rows, Channel channel) {
        if (replaced.isEmpty()) {
            rows.translate(row, channel, events);
            return;
        }
        // Apart, so that a failure of the sink isn't taken for the article's.
        List<Event> made = new ArrayList<>();
        try {
            rows.translate(row, channel, made::add);
        } catch (ReplicationException e) {
            close(channel, e);
        }
        made.forEach(events);
    }

    private void close(Channel channel, ReplicationException failure) {
        if (!replaced.contains(channel.member.cut().arrival())) {
            throw failure;
        }
        events.accept(new Event.Unnamed(
                channel.member.cut(), "its changes can't be delivered until it starts again", channel.get()));
        become(channel, channel.member.in(Lineup.State.CLOSED));
    }

    private static final class Unfollowable extends RuntimeException {
        private final ReplicationException failure;

        Unfollowable(ReplicationException failure) {
            this.failure = failure;
        }
    }

    private void translate(Change change, Channel channel) {
        Cut cut = channel.member.cut();
        if (change instanceof Change.Truncate) {
            events.accept(new Event.Truncated(cut, channel.get()));
        } else if (change instanceof Change.Cascade cascade) {
            events.accept(new Event.Cascaded(cut, cascade, channel.get()));
        } else if (change instanceof Change.Stale stale) {
            lose(channel, stale.cause());
        } else if (change instanceof Change.Altered altered) {
            alter(channel, altered.alteration());
        } else if (change instanceof Change.Dropped dropped) {
            events.accept(new Event.Ended(cut, true, dropped.renamedTo(), channel.get()));
            become(channel, channel.member.in(Lineup.State.CLOSED));
        } else {
            throw new Unfollowable(ReplicationException.stop(
                    "the publisher's log lacks changes to table %s: %s. Mend that, and run `offprint reinitialize` to start its articles again"
                            .formatted(change.table(), ((Change.Gap) change).cause())));
        }
    }

    private void alter(Channel channel, Alteration alteration) {
        Evolution evolution;
        try {
            evolution = Evolution.of(channel.member.cut(), alteration, ddl);
        } catch (ReplicationException e) {
            throw new Unfollowable(e);
        }
        become(channel, new Lineup.Member(evolution.after(), channel.member.since(), channel.member.state()));
        if (evolution.changesColumns()) {
            events.accept(new Event.Altered(evolution, channel.get()));
        }
        if (audience == Audience.CONSUMERS
                && !evolution
                        .before()
                        .table()
                        .key()
                        .equals(evolution.after().table().key())) {
            lose(channel, "its key changed, and consumers know its rows by the old one");
        }
        Optional.ofNullable(evolution.stale())
                .filter(cause ->
                        audience != Audience.VIEWER || !alteration.rewritten().isEmpty())
                .ifPresent(cause -> lose(channel, cause));
    }

    /** Consumers of events are told once, since the snapshot that follows covers all until then. Tracking is asked at any time. */
    private void lose(Channel channel, String cause) {
        if (channel.member.state() == Lineup.State.FLOWING
                || (audience == Audience.TRACKING && channel.lostIn != transactions)) {
            channel.lostIn = transactions;
            events.accept(new Event.Unnamed(channel.member.cut(), cause, channel.get()));
            become(channel, channel.member.in(Lineup.State.STALE));
        }
    }

    private void become(Channel channel, Lineup.Member member) {
        if (!member.equals(channel.member)) {
            channel.member = audience == Audience.VIEWER ? member.in(Lineup.State.FLOWING) : member;
            changed = true;
            bindings.clear();
        }
    }

    private boolean isOpen(Channel channel) {
        return channel.member.state() != Lineup.State.CLOSED && source.place() > channel.member.since();
    }

    private List<Channel> channels(Change change) {
        return change.reached().stream()
                .flatMap(table -> byTable.getOrDefault(table, List.of()).stream())
                .filter(this::isOpen)
                .toList();
    }

    private List<Binding> bind(Layout layout) {
        return byTable.getOrDefault(layout.table(), List.of()).stream()
                .map(channel -> bind(layout, channel))
                .toList();
    }

    private Binding bind(Layout layout, Channel channel) {
        Cut cut = channel.member.cut();
        if (audience == Audience.VIEWER && new Selection(layout, cut).mismatch() != null) {
            cut = cut.asLogged(layout);
            channel.member = new Lineup.Member(cut, 0, Lineup.State.FLOWING);
        }
        Selection selection = new Selection(layout, cut);
        String mismatch = selection.mismatch();
        return mismatch != null
                ? new Binding(channel, null, mismatch)
                : new Binding(
                        channel,
                        new RowEvents(cut, layout, selection, before, limit),
                        "its key or its replica identity changed");
    }
}
