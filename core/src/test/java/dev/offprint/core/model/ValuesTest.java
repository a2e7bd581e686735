package dev.offprint.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ValuesTest {
    @Test
    void textThatIsNoBooleanIsNotTakenForFalse() {
        assertThat(Values.read(Type.Kind.BOOLEAN, "TRUE")).isEqualTo(new Value.Bool(true));
        assertThat(Values.read(Type.Kind.BOOLEAN, "f")).isEqualTo(new Value.Bool(false));
        assertThat(Values.read(Type.Kind.BOOLEAN, "yes")).isEqualTo(new Value.Text("yes"));
        assertThat(Values.read(Type.Kind.BOOLEAN, "2")).isEqualTo(new Value.Text("2"));
    }
}
