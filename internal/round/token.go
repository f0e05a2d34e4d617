package round

import (
	"bytes"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// tokenMark stands for the round's token in a bundle.
const tokenMark = "<round-token>"

// markToken replaces the token wherever it stands as text. It is dead by now, so a copy that stays in binary data does no harm.
func markToken(b *evidence.Bundle, token string) { markIn(reflect.ValueOf(b), token) }

// markIn visits every field, so that a new one cannot be forgotten. It writes only where the token is,
// since a bundle shares some of its values with other rounds.
func markIn(v reflect.Value, token string) (changed bool) {
	switch v.Kind() {
	case reflect.String:
		if changed = v.CanSet() && strings.Contains(v.String(), token); changed {
			v.SetString(strings.ReplaceAll(v.String(), token, tokenMark))
		}
	case reflect.Pointer:
		changed = markIn(v.Elem(), token)
	case reflect.Struct:
		for i := range v.NumField() {
			changed = markIn(v.Field(i), token) || changed
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				changed = markIn(v.Index(i), token) || changed
			}
		} else if changed = v.CanSet() && bytes.Contains(v.Bytes(), []byte(token)) && utf8.Valid(v.Bytes()); changed {
			v.SetBytes(bytes.ReplaceAll(v.Bytes(), []byte(token), []byte(tokenMark)))
		}
	case reflect.Map:
		changed = v.CanInterface() && markInMap(v, token)
	}
	return changed
}

func markInMap(m reflect.Value, token string) (changed bool) {
	for _, old := range m.MapKeys() {
		key, value := reflect.New(old.Type()).Elem(), reflect.New(m.Type().Elem()).Elem()
		key.Set(old)
		value.Set(m.MapIndex(old))
		if inKey, inValue := markIn(key, token), markIn(value, token); inKey || inValue {
			m.SetMapIndex(old, reflect.Value{})
			m.SetMapIndex(key, value)
			changed = true
		}
	}
	return changed
}
