package dev.offprint.postgres.subscriber;

import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.write.Form;
import dev.offprint.postgres.catalog.TypeCatalog;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A column that takes its values as text, which the server reads as the column's type. */
record TextForm(TypeCatalog.Resolved type) implements Form {
    @Override
    public @Nullable Value fit(Value value) {
        return Fit.into(type.type(), value);
    }

    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Value fitted) throws SQLException {
        statement.setString(index, fitted == null ? null : CopyText.Printer.input(fitted));
    }

    @Override
    public String placeholder() {
        return "?::text::" + type.baseName();
    }

    @Override
    public String selected(String column) {
        return isBytes() ? column : column + "::text";
    }

    @Override
    public boolean isBytes() {
        return type.type().kind() == Type.Kind.BYTES;
    }

    @Override
    public boolean isPadded() {
        return type.type().base() instanceof Type.Scalar scalar && scalar.isPadded();
    }
}
