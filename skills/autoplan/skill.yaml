prefix: autoplans
title: Autoplan
tag: autoplan
