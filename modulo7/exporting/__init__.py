"""Songs on their way out: as MIDI, as MusicXML, or many together as an Avro archive."""
