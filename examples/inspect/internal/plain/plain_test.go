package plain

import "testing"

func TestJSONSpellsOutLettersOnly(t *testing.T) {
	const kept = `"\\uc6b0 \u001b \u0022 \u005c \u202e \ud83d \n"`
	for text, want := range map[string]string{`["\uc6b0\uc720 \ud83d\ude00\u003c"]`: `["우유 😀<"]`, kept: kept} {
		if got := JSON([]byte(text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
