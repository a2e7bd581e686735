package dev.offprint.postgres.subscriber;

import static java.util.Objects.requireNonNull;

import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Connections;
import java.sql.SQLException;
import org.postgresql.util.PGBinaryObject;
import org.postgresql.util.PGobject;

/** A value that is already in the server's binary form, which the driver sends as it is. */
final class BinaryParameter extends PGobject implements PGBinaryObject {
    private final transient byte[] bytes;
    private final int start;
    private final int size;

    private BinaryParameter(byte[] bytes, int start, int size) {
        this.bytes = bytes;
        this.start = start;
        this.size = size;
    }

    /** A negative size is NULL. */
    static PGobject of(String driverType, byte[] bytes, int start, int size) {
        // The driver takes a binary value of no bytes for NULL. Every type that has such a value reads it from empty
        // text.
        PGobject parameter = size > 0 ? new BinaryParameter(bytes, start, size) : new PGobject();
        parameter.setType(driverType);
        try {
            parameter.setValue(size < 0 ? null : "");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return parameter;
    }

    /** Makes the driver send a type in binary, and returns the driver's name for it. */
    static String register(Sql sql, long oid) {
        try {
            Connections.driver(sql).getQueryExecutor().addBinarySendOid((int) oid);
            return requireNonNull(Connections.driver(sql).getTypeInfo().getPGType((int) oid));
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    @Override
    public int lengthInBytes() {
        return size;
    }

    @Override
    public void toBytes(byte[] to, int offset) {
        System.arraycopy(bytes, start, to, offset, lengthInBytes());
    }

    @Override
    public void setByteValue(byte[] from, int offset) {
        throw new UnsupportedOperationException("only sent, never read");
    }
}
