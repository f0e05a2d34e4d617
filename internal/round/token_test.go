package round

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// fill puts a text into each place of a value that can hold one.
func fill(t *testing.T, v reflect.Value, text string) {
	t.Helper()
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), text)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(t, value, text)
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			v.SetBytes([]byte(text))
		} else {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(t, v.Index(0), text)
		}
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key, text)
		fill(t, value, text)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Interface, reflect.Array:
		t.Errorf("a bundle has a %s, in which no token is looked for", v.Type())
	}
}

func TestTheTokenIsMarkedInEveryText(t *testing.T) {
	const token = "rh-TOKEN"
	var got, want evidence.Bundle
	fill(t, reflect.ValueOf(&got).Elem(), "a "+token+token+" b")
	fill(t, reflect.ValueOf(&want).Elem(), "a "+tokenMark+tokenMark+" b")
	markToken(&got, token)
	text := string(expect.Must(json.Marshal(got)))
	expect.True(t, reflect.DeepEqual(got, want) && !strings.Contains(text, token), "the bundle: %s", text)

	binary := evidence.Bundle{Events: []evidence.Event{{Data: []byte("\xff" + token)}}}
	markToken(&binary, token)
	expect.Equal(t, "binary data", string(binary.Events[0].Data), "\xff"+token)
}
