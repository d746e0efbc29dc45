prefix: office-hours
title: Office Hours
tag: design-doc
weight: 0.9
