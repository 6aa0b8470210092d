package cache

import "reflect"

// weigh estimates an entry's bytes. It walks a link by reflection, so that no field is forgotten.
func weigh(slot slotKey, content *slotContent) uint32 {
	const perEntry = 200
	bytes := perEntry + len(slot.Fold) + heapBytes(reflect.ValueOf(content.keys))
	for _, l := range content.links {
		value := reflect.ValueOf(l).Elem()
		bytes += int(value.Type().Size()) + heapBytes(value)
	}
	return uint32(bytes)
}

// heapBytes estimates what a value's strings, slices and maps hold.
func heapBytes(value reflect.Value) (bytes int) {
	const perPair = 80
	switch value.Kind() {
	case reflect.String:
		if length := value.Len(); length > 0 {
			bytes = length + length/8 + 8 // the allocator rounds up
		}
	case reflect.Struct:
		for i := range value.NumField() {
			bytes += heapBytes(value.Field(i))
		}
	case reflect.Slice:
		bytes = value.Cap() * int(value.Type().Elem().Size())
		for i := range value.Len() {
			bytes += heapBytes(value.Index(i))
		}
	case reflect.Map:
		for name, element := range value.Seq2() {
			bytes += perPair + heapBytes(name) + heapBytes(element)
		}
	}
	return bytes
}
