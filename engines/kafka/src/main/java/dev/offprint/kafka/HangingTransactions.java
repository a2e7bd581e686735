package dev.offprint.kafka;

import dev.offprint.core.ReplicationException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Finds a transaction that Kafka has ended and still holds open in some partitions. A broker that is killed in a commit can
 * come back and take that for done without having marked them. Consumers there wait, and the producer's next marker would
 * decide for those records too, so that an abort would silently lose them.
 */
record HangingTransactions(Cluster cluster, String transactionalId) {

    /** For a producer that has just begun, and hasn't written to these topics. A cluster that won't say passes. */
    void refuse(Collection<String> topics) {
        if (topics.isEmpty()) {
            return;
        }
        List<String> hanging = ask(cluster.admin()
                        .describeTransactions(List.of(transactionalId))
                        .description(transactionalId))
                .map(TransactionDescription::producerId)
                .map(producer -> openFor(producer, topics))
                .orElse(List.of());
        if (!hanging.isEmpty()) {
            throw ReplicationException.stop(
                    ("Kafka has left a transaction of %s hanging in %s, as a broker that is killed in a commit can, and consumers wait there."
                                    + " Find and abort it in every partition with Kafka's `kafka-transactions.sh`, and run `offprint reinitialize`")
                            .formatted(transactionalId, String.join(", ", hanging)));
        }
    }

    private List<String> openFor(long producer, Collection<String> topics) {
        List<TopicPartition> partitions = cluster.admin().describeTopics(topics).topicNameValues().values().stream()
                .flatMap(topic -> ask(topic).stream())
                .flatMap(topic ->
                        topic.partitions().stream().map(part -> new TopicPartition(topic.name(), part.partition())))
                .toList();
        DescribeProducersResult producers = cluster.admin().describeProducers(partitions);
        return partitions.stream()
                .filter(partition -> ask(producers.partitionResult(partition)).stream()
                        .flatMap(state -> state.activeProducers().stream())
                        .anyMatch(each -> each.producerId() == producer
                                && each.currentTransactionStartOffset().isPresent()))
                .map(TopicPartition::toString)
                .sorted()
                .toList();
    }

    private <T> Optional<T> ask(KafkaFuture<T> answer) {
        return cluster.call(
                "looking for open transactions",
                () -> Cluster.unless(
                        cause -> cause instanceof ApiException && !(cause instanceof TimeoutException), answer));
    }
}
