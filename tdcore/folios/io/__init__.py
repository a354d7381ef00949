"""Where pages come from and go to: folders, ALTO, PAGE, PDF and IIIF."""
